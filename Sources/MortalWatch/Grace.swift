import Dispatch
import Synchronization

/// The time that objects get to die, counted so that a busy machine does not use it up.
///
/// Only the pauses that were asked for count, however long they really took. And a pause counts
/// only once the main queue and the thread pool have worked off what they had when it began.
struct Grace {
  /// Goes through the main queue and the thread pool, behind whatever waits there.
  private final class Probe: Sendable {
    private let outstanding = Atomic(2)

    init() {
      DispatchQueue.main.async { self.outstanding.subtract(1, ordering: .relaxed) }
      Task.detached(priority: .low) { self.outstanding.subtract(1, ordering: .relaxed) }
    }

    var isBack: Bool { outstanding.load(ordering: .relaxed) == 0 }
  }

  /// The most that a backlog adds to the wait.
  private static let backlogLimit = Duration.seconds(30)

  private(set) var alive: [TrackedObject]

  private var probe = Probe()
  private var (waited, pause) = (Duration.zero, Duration.microseconds(50))
  private var backlogAllowance: Duration

  /// - Parameter awaitsBacklog: False if the waiting thread may be the very one that the backlog needs.
  init(for objects: [TrackedObject], awaitsBacklog: Bool) {
    (alive, backlogAllowance) = (objects, awaitsBacklog ? Self.backlogLimit : .zero)
  }

  /// Whether work that was queued before the last pause has still had no turn.
  var hasBacklog: Bool { !probe.isBack }

  /// How long to pause before asking again, or `nil` when all are gone or the time is up.
  mutating func nextPause() -> Duration? {
    alive.removeAll { !$0.isAlive }
    guard let wait = alive.lazy.map(\.wait).max(), waited < wait else { return nil }
    pause = min(pause * 2, .milliseconds(20))
    if probe.isBack {
      (probe, waited) = (Probe(), waited + pause)
    } else if backlogAllowance > .zero {
      backlogAllowance -= pause
    } else {
      waited += pause
    }
    return pause
  }
}
