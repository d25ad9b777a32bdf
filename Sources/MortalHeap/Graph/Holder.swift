import MortalProcess

/// Something outside the model that keeps objects alive, at which a path begins.
struct Holder: Hashable {
  enum Kind {
    case global, task, timer, dispatchSource, observer, stack
    /// The variables of one of the toolchain's libraries, or memory that was mapped by hand.
    case library
    /// The stack of a thread that waits for work, whose pointers are left over from its last.
    case idleThread
  }

  /// Snapshots store these bits.
  struct Traits: OptionSet, Hashable {
    /// A task that waits for a continuation to be resumed.
    static let awaitsContinuation = Traits(rawValue: 1)
    /// A task that waits for another, or for a group.
    static let awaitsTask = Traits(rawValue: 2)
    static let sleeps = Traits(rawValue: 4)
    /// A task that cancelling would wake.
    static let isCancellable = Traits(rawValue: 8)
    static let isChild = Traits(rawValue: 16)
    /// A thread that was stopped while it ran.
    static let isBusy = Traits(rawValue: 32)
    /// A task that runs a test, or that Swift Testing runs its tests from.
    static let isTest = Traits(rawValue: 64)
    /// A task that waits only for its turn to run.
    static let isQueued = Traits(rawValue: 128)

    let rawValue: UInt8
  }

  var kind: Kind
  /// As in `static App.Registry.shared`.
  var title: String
  var shortTitle: String
  var traits: Traits = []
  /// Where in the user's code a task will go on.
  var site: ClosureSite?

  /// Whether it is a task that only another's action can wake.
  var isWaitingTask: Bool { !traits.isDisjoint(with: [.awaitsContinuation, .awaitsTask]) }

  /// Whether it stands for work that is still to come.
  var isPendingWork: Bool { isWaitingTask || [.timer, .dispatchSource, .observer].contains(kind) }

  /// What names it in every run and build.
  var identity: String { kind == .stack || kind == .idleThread ? "a thread's stack" : title }
}

extension Holder {
  init(_ kind: Kind, _ title: String, traits: Traits = []) {
    self.init(kind: kind, title: title, shortTitle: title, traits: traits)
  }
}

extension ClosureSite {
  /// The place at which a suspended task will go on.
  init(resuming function: Address) { self.init(function: function, contextMetadata: 0) }

  var isResumePoint: Bool { contextMetadata == 0 }
}
