/// A kind of fault, spelled as reports spell it.
package enum Rule: String, CaseIterable, Sendable {
  case cycle, unreachable, lingering, dangling
  case stuckTask = "stuck-task"

  /// Not faults, but the answers of `why` and `diff`.
  case holder, growth

  case closureCycle = "closure-cycle"
  case strongBackReference = "strong-back-reference"
  case timerRetainsOwner = "timer-retains-owner"
  case observerRetainsOwner = "observer-retains-owner"
  case taskRetainsOwner = "task-retains-owner"
  case sessionRetainsDelegate = "session-retains-delegate"
  case unsafeReference = "unsafe-reference"

  case outletMissingProperty = "outlet-missing-property"
  case outletUnconnected = "outlet-unconnected"
  case outletWeakSoleOwner = "outlet-weak-sole-owner"
  case outletCycle = "outlet-cycle"
  case topLevelLeak = "top-level-leak"
  case actionMissing = "action-missing"

  var isAnswer: Bool { self == .holder || self == .growth }
}
