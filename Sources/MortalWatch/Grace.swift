import Dispatch

/// The time that objects get to die, counted so that a busy machine does not use it up.
///
/// Only the pauses that were asked for count, however long they really took. And a pause counts
/// only once the main queue and the thread pool have worked off what they had when it began.
struct Grace {
  /// Goes through the main queue and the thread pool, behind whatever waits there.
  private struct Probe {
    private let outstanding: Guarded<Int>

    init(includesMainQueue: Bool) {
      // Each priority has a queue of its own, and one can be held up while the others are idle.
      let priorities: [TaskPriority] = [.low, .medium, .high]
      let outstanding = Guarded(priorities.count + (includesMainQueue ? 1 : 0))
      self.outstanding = outstanding
      if includesMainQueue { DispatchQueue.main.async { outstanding.withLock { $0 -= 1 } } }
      for priority in priorities {
        Task.detached(priority: priority) { outstanding.withLock { $0 -= 1 } }
      }
    }

    var isBack: Bool { outstanding.withLock { $0 == 0 } }
  }

  var alive: [TrackedObject]

  private let awaitsMainQueue: Bool
  private var probe: Probe
  private var waited = Duration.zero
  private var pause = Duration.microseconds(50)
  /// How much more a backlog may add to the wait.
  private var backlogAllowance = Duration.seconds(30)

  /// - Parameter awaitsMainQueue: False if the waiting code is what holds the main queue up.
  init(for objects: [TrackedObject], awaitsMainQueue: Bool) {
    alive = objects
    self.awaitsMainQueue = awaitsMainQueue
    probe = Probe(includesMainQueue: awaitsMainQueue)
  }

  /// How long to pause before asking again, or `nil` when all are gone or the time is up.
  mutating func nextPause() -> Duration? {
    alive.removeAll { !$0.isAlive }
    guard let wait = alive.lazy.map(\.wait).max(), waited < wait else { return nil }
    pause = min(pause * 2, .milliseconds(20))
    if probe.isBack {
      probe = Probe(includesMainQueue: awaitsMainQueue)
      waited += pause
    } else if backlogAllowance > .zero {
      backlogAllowance -= pause
    } else {
      waited += pause
    }
    return pause
  }
}
