import Dispatch
import MortalSystem

/// The places where work waits for its turn.
package enum WorkQueue: Sendable {
  case mainQueue
  /// Dispatch adds threads for these when theirs are blocked.
  case globalQueues
  /// These have one thread for each core, however many of those are blocked.
  case tasks
}

/// The time that objects get to die. It stands still while the main queue or a thread pool has a
/// backlog.
///
/// Only the pauses that were asked for count, however long they really took. And a pause counts
/// only once the queues have worked off what they had when it began.
struct Grace {
  /// Goes through every queue, behind whatever waits there.
  private struct Probe {
    private let outstanding = Guarded<[WorkQueue: Int]>([:])

    init() {
      DispatchQueue.main.async(execute: depart(for: .mainQueue))
      DispatchQueue.global().async(execute: depart(for: .globalQueues))
      // Each priority has a queue of its own, and one can be held up while the others are idle.
      for priority in [TaskPriority.low, .medium, .high] {
        let arrive = depart(for: .tasks)
        Task.detached(priority: priority) { arrive() }
      }
    }

    /// The queues from which it is not back yet.
    var backlog: Set<WorkQueue> { Set(outstanding.withLock { $0.filter { $0.value > 0 }.keys }) }

    private func depart(for queue: WorkQueue) -> @Sendable () -> Void {
      outstanding.withLock { $0[queue, default: 0] += 1 }
      return { [outstanding] in outstanding.withLock { $0[queue, default: 0] -= 1 } }
    }
  }

  var alive: [TrackedObject]

  private var probe = Probe()
  private var waited = Duration.zero
  private var pause = Duration.microseconds(50)
  /// How much more a backlog may add to the wait.
  private var backlogAllowance = Duration.seconds(30)

  init(for objects: [TrackedObject]) { alive = objects }

  /// How long to pause before asking again, or `nil` when all are gone or the time is up.
  /// - Parameter blocked: The queues that checks are holding up, so that waiting for them is
  ///   useless.
  mutating func nextPause(blocked: Set<WorkQueue> = []) -> Duration? {
    alive.removeAll { !$0.isAlive }
    guard let wait = alive.lazy.map(\.wait).max(), waited < wait else { return nil }
    pause = min(pause * 2, .milliseconds(20))
    if probe.backlog.isSubset(of: blocked) {
      probe = Probe()
      waited += pause
    } else if backlogAllowance > .zero {
      backlogAllowance -= pause
    } else {
      waited += pause
    }
    return pause
  }
}
