/// A kind of fault, spelled as reports spell it.
package enum Rule: String, CaseIterable, Sendable {
  // Faults in a heap.
  case cycle, unreachable, lingering, dangling
  case stuckTask = "stuck-task"
  case taskPile = "task-pile"
  case deepDeinit = "deep-deinit"
  case lostMemory = "lost-memory"

  // The answers of `why`, `diff`, `watch` and `tasks`, which need not be faults.
  case holder, growth, task

  // Faults in source code.
  case closureCycle = "closure-cycle"
  case strongBackReference = "strong-back-reference"
  case timerRetainsOwner = "timer-retains-owner"
  case observerRetainsOwner = "observer-retains-owner"
  case taskRetainsOwner = "task-retains-owner"
  case sessionRetainsDelegate = "session-retains-delegate"
  case unsafeReference = "unsafe-reference"

  // Faults in nibs.
  case outletMissingProperty = "outlet-missing-property"
  case outletUnconnected = "outlet-unconnected"
  case outletWeakSoleOwner = "outlet-weak-sole-owner"
  case outletCycle = "outlet-cycle"
  case topLevelLeak = "top-level-leak"
  case actionMissing = "action-missing"

  /// Whether its findings answer a question, as opposed to reporting a fault.
  package var isAnswer: Bool { [.holder, .growth, .task].contains(self) }
}
