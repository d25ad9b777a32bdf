import MortalHeapGraph
import MortalImage
import MortalRuntime

/// Says what kind of root an unfinished task is.
struct TaskRoots {
  private let reflection: Reflection
  /// Many tasks wait at the same place, and looking symbols up is slow.
  private var byBacktrace: [[Address]: SuspendedTask] = [:]
  /// Whether the program's first task may be the one that runs its `main`.
  private lazy var mayHaveAsyncMain = reflection.images.prefix(1).contains {
    !$0.hasSymbols || $0.symbol(named: SymbolName.asyncMain) != nil
  }

  init(reflection: Reflection) { self.reflection = reflection }

  /// - Parameter hasClosure: Whether the task's closure has a context, which that of `main` has
  ///   not.
  mutating func root(for task: AsyncTask, hasClosure: Bool) -> Root {
    if task.isEnqueued { return .queuedTask }
    if task.isRunning { return .runningTask }
    let backtrace = task.backtrace
    var suspended = byBacktrace[backtrace] ?? describe(backtrace)
    byBacktrace[backtrace] = suspended

    // The main task is meant to last, so what it waits for is left out.
    if task.isFirst, !hasClosure, mayHaveAsyncMain {
      return suspended.resumePoint == nil ? .mainTask : .suspendedTask(suspended)
    }
    // An `async let` lies inside its parent, where it cannot be seen, and may wake the parent.
    let records = task.recordKinds
    guard records.contains(.dependency), !records.contains(.asyncLet) else {
      return .suspendedTask(suspended)
    }
    suspended.awaits = task.dependency
    suspended.isChild = task.isChild
    suspended.isCancellable = !task.isCancelled && records.contains { $0 != .dependency }
    return .suspendedTask(suspended)
  }

  /// What the names of a task's frames say, from the innermost to the first of the user's.
  private func describe(_ backtrace: [Address]) -> SuspendedTask {
    let symbols = backtrace.map { reflection.symbols.symbol(containing: $0)?.name }
    var task = SuspendedTask()
    task.isTest = symbols.compactMap(\.self).contains { SymbolName($0).isInTestFramework }
    for (address, symbol) in zip(backtrace, symbols) {
      guard let name = symbol.flatMap(FunctionName.init(symbol:)) else { continue }
      if name.kind != .thunk, !name.isToolchain {
        task.resumePoint = .init(function: name.enclosing, site: CodeSite(resuming: address))
        break
      }
      // `Task.sleep` and each clock's `sleep`.
      if name.member?.contains("sleep") == true { task.sleeps = true }
    }
    return task
  }
}
