import MortalHeapGraph
import MortalImage
import MortalRuntime
import MortalSystem

/// Says what kind of root an unfinished task is.
struct TaskRoots {
  /// Damaged records may make a task its own child.
  private static let mostAsyncLets = 4096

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
    var suspended = describe(task)
    let asyncLets = Self.unfinishedAsyncLets(within: task)
    suspended.asyncLets = (asyncLets ?? []).map { child in
      let isRunning = child.isRunning || child.isEnqueued
      return .init(frames: isRunning ? [] : describe(child).frames, isRunning: isRunning)
    }
    suspended.takesResults = task.hasTakenResults

    // The main task is meant to last, so what it waits for is left out.
    if task.isFirst, !hasClosure, mayHaveAsyncMain {
      return suspended.frames.isEmpty ? .mainTask : .suspendedTask(suspended)
    }
    suspended.isCancelled = task.isCancelled
    suspended.isChild = task.isChild
    suspended.parentsFrames = task.parent.map { describe($0).frames } ?? []

    // An `async let` that can run may then wake its parent.
    guard let dependency = task.dependency, let asyncLets,
      asyncLets.allSatisfy({ !$0.isRunning && !$0.isEnqueued && $0.dependency != nil })
    else { return .suspendedTask(suspended) }
    suspended.awaits = dependency
    suspended.isCancellable = ([task] + asyncLets).contains { member in
      !member.isCancelled
        && member.recordKinds.contains { $0 == .cancellationHandler || $0 == .group }
    }
    return .suspendedTask(suspended)
  }

  /// Those of a task and of its descendants, or `nil` if one cannot be read.
  private static func unfinishedAsyncLets(within task: AsyncTask) -> [AsyncTask]? {
    var family = [task]
    var next = 0
    while next < family.count {
      let member = family[next]
      next += 1
      // The records of a running task may be in mid-change.
      guard !member.isRunning else { continue }
      guard let children = member.asyncLets, family.count < mostAsyncLets else { return nil }
      family += children.filter { $0.outcome == nil }
    }
    return Array(family.dropFirst())
  }

  /// What the names of a task's frames say.
  private mutating func describe(_ task: AsyncTask) -> SuspendedTask {
    let backtrace = task.backtrace
    if let known = byBacktrace[backtrace] { return known }
    var suspended = SuspendedTask()
    var previous: FunctionName?
    for address in backtrace {
      guard let symbol = reflection.symbols.symbol(containing: address)?.name else { continue }
      if SymbolName(symbol).isInTestFramework { suspended.isTest = true }
      // A closure has a second frame, for the forwarder that unpacks its context.
      guard let name = FunctionName(symbol: symbol), name.kind != .thunk, name != previous else {
        continue
      }
      previous = name
      if !reflection.isToolchain(name.module, at: address) {
        suspended.frames.append(.init(function: name.enclosing, site: CodeSite(resuming: address)))
      } else if suspended.frames.isEmpty, name.member?.contains("sleep") == true {
        // `Task.sleep`, or a clock's `sleep`.
        suspended.sleeps = true
      }
    }
    byBacktrace[backtrace] = suspended
    return suspended
  }
}
