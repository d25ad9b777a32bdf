import MortalRuntime

/// Something outside the program's objects that keeps them alive, and at which a path begins.
package enum Root: Hashable, Sendable {
  case global(GlobalVariable)
  /// The variables of an image of the user's that have no symbols.
  case unnamedGlobal(image: String)
  /// A global of the toolchain's that is linked into the user's image.
  case toolchainGlobal(GlobalVariable)
  /// The variables of a library that is not the user's Swift.
  case libraryData(image: String)
  /// Thread-local variables, and memory that was mapped by hand.
  case otherMemory
  case thread(number: Int, ThreadActivity)

  case runningTask
  /// A task that waits only for its turn to run.
  case queuedTask
  case mainTask
  case suspendedTask(SuspendedTask)

  case timer(repeats: Bool)
  /// SwiftNIO's `RepeatedTask`, which its event loop keeps until it is cancelled.
  case repeatedTask
  case dispatchSource(DispatchSourceKind)
  case observer(ObservedNotification)

  // A leak check in a test knows more about some of the roots above, and shows these in their
  // place.

  /// Work in one of Dispatch's queues.
  case queuedWork
  case testRunner
  case testVariable
}

/// What a thread was doing when it was stopped.
package enum ThreadActivity: Hashable, Sendable {
  /// It was in a system call.
  case blocked
  /// It ran its own code, and so may have left something half changed.
  case busy
  /// It is a worker that waited for work.
  case idle
}

/// What an observer is told of.
package enum ObservedNotification: Hashable, Sendable {
  case named(String)
  /// Its name was built at run time, and so may be the user's data.
  case unnamed
  /// The same for a short name. It is kept only to match old baselines, and is never written out.
  case withheld(String)
  case every
}

/// A task that is not running, and not about to.
package struct SuspendedTask: Hashable, Sendable {
  /// A place at which a task will go on.
  package struct Frame: Hashable, Sendable {
    /// As in `Feed.load(page:)`; `nil` in top-level code.
    package let function: String?
    package let site: CodeSite

    package init(function: String?, site: CodeSite) {
      self.function = function
      self.site = site
    }
  }

  /// An unfinished `async let`. Its task lies among its parent's frames, and so has no node.
  package struct AsyncLet: Hashable, Sendable {
    package let frames: [Frame]
    package let isRunning: Bool

    package init(frames: [Frame], isRunning: Bool) {
      self.frames = frames
      self.isRunning = isRunning
    }
  }

  /// Its frames outside the toolchain, innermost first. A stripped build gives none.
  package var frames: [Frame] = []
  /// The same of its parent, if it is a child.
  package var parentsFrames: [Frame] = []
  /// Its own, and then theirs.
  package var asyncLets: [AsyncLet] = []
  /// Whether it has taken a result from its group.
  package var takesResults = false
  /// The position of the frame that names it: the innermost of the user's own, if it has one.
  package internal(set) var namingFrame = 0
  /// Set only if nothing but another's action can wake it.
  package var awaits: AsyncTask.Dependency?
  package var sleeps = false
  /// Whether cancelling would wake it.
  package var isCancellable = false
  package var isCancelled = false
  package var isChild = false
  /// Whether it runs a test, or Swift Testing runs its tests from it.
  package var isTest = false

  package init(awaits: AsyncTask.Dependency? = nil) { self.awaits = awaits }

  package var resumePoint: Frame? { frames.isEmpty ? nil : frames[namingFrame] }
}

extension Root {
  /// The groups of roots that the analyses treat alike.
  package enum Kind: Sendable {
    case global, library, stack, idleThread, task, timer, dispatchSource, observer
  }

  package var kind: Kind {
    switch self {
    case .global, .unnamedGlobal: .global
    case .toolchainGlobal, .libraryData, .otherMemory: .library
    case .thread(_, let activity): activity == .idle ? .idleThread : .stack
    case .runningTask, .queuedTask, .mainTask, .suspendedTask, .testRunner, .testVariable: .task
    case .timer, .repeatedTask: .timer
    case .dispatchSource, .queuedWork: .dispatchSource
    case .observer: .observer
    }
  }

  package var suspendedTask: SuspendedTask? {
    if case .suspendedTask(let task) = self { task } else { nil }
  }

  /// Where in the user's code a task will go on.
  package var site: CodeSite? { suspendedTask?.resumePoint?.site }

  package var sites: [CodeSite] {
    guard let task = suspendedTask else { return [] }
    return (task.frames + task.parentsFrames + task.asyncLets.flatMap(\.frames)).map(\.site)
  }

  /// Whether it is a task that only another's action can wake.
  package var isWaitingTask: Bool { suspendedTask?.awaits != nil }

  /// Whether it stands for work that is still to come.
  package var isPendingWork: Bool {
    isWaitingTask || kind == .timer || kind == .dispatchSource || kind == .observer
  }

  package var isBusyThread: Bool {
    if case .thread(_, .busy) = self { true } else { false }
  }

  /// The module that a global of the user's is in. An image is usually named after its module.
  package var module: String? {
    switch self {
    case .global(let variable): variable.module
    case .unnamedGlobal(let image): String(image.prefix { $0 != "." })
    default: nil
    }
  }

  /// What names it in every run and build.
  ///
  /// Fingerprints are made from this text, and people store those. So it must never change, however
  /// the root is worded in a report.
  package var fingerprintKey: String {
    switch self {
    case .global(let variable), .toolchainGlobal(let variable):
      "\(variable.isStatic ? "static" : "global") \(variable.module).\(variable.name)"
    case .unnamedGlobal(let image), .libraryData(let image): "a global in \(image)"
    case .otherMemory: "thread-local or mapped memory"
    case .thread: "a thread's stack"
    case .runningTask: "a running task"
    case .queuedTask: "a task that is about to run"
    case .mainTask: "the main task"
    case .suspendedTask(let task):
      task.resumePoint.map { "a task suspended in \($0.function ?? "top-level code")" }
        ?? "a suspended task"
    case .timer(let repeats): repeats ? "a repeating timer" : "a timer"
    case .dispatchSource(.asyncAfter): "asyncAfter"
    case .repeatedTask: "a RepeatedTask"
    case .dispatchSource(.sleep), .dispatchSource(.cancelledSleep): "the timer of a Task.sleep"
    case .dispatchSource(.timer): "a dispatch source (timer)"
    case .dispatchSource(.read): "a dispatch source (read)"
    case .dispatchSource(.write): "a dispatch source (write)"
    case .dispatchSource(.signal): "a dispatch source (signal)"
    // Only a debug build shows where a short name comes from.
    case .observer(.named(let name)) where name.utf8.count > RuntimeLayout.longestShortString:
      "an observer of \(name)"
    case .observer(.named), .observer(.unnamed), .observer(.withheld):
      "an observer of a notification"
    case .observer(.every): "an observer of every notification"
    case .queuedWork: "queued work"
    case .testRunner: "test runner"
    case .testVariable: "test variable"
    }
  }

  /// The key that release 0.1.0 made fingerprints from, which baselines may still hold.
  package var formerFingerprintKey: String {
    switch self {
    case .observer(.named(let name)), .observer(.withheld(let name)):
      return "an observer of \(name)"
    case .suspendedTask(var task):
      task.namingFrame = 0
      return Root.suspendedTask(task).fingerprintKey
    default: return fingerprintKey
    }
  }
}
