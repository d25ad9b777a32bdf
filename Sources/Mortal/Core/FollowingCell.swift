/// A cell that can wait for another, and notices when that would make it wait for itself.
///
/// Sharing it is safe: one lock for the whole process guards who follows whom. Only a cell that
/// follows a live one ever takes it.
@usableFromInline
class FollowingCell: Cell, @unchecked Sendable {
  private static let leadersLock = Lock()

  /// Written before the cell can settle as a follower, so it needs no lock. It comes first to fill
  /// the superclass's padding: a long chain's speed depends on how many cache lines it takes.
  @exclusivity(unchecked) private var hasLeader = false
  /// Some cell further along the way to the one that this finally waits for.
  @exclusivity(unchecked) private var leader: FollowingCell?

  @usableFromInline override func didSettle() {
    guard hasLeader else { return }
    // The leader's outcome may be released with it, which must not happen under the lock.
    withExtendedLifetime(Self.leadersLock { leader.take() }) {}
  }

  /// Records that this waits for `target`, unless that would close a loop.
  /// - Complexity: Amortised O(log cells), since each search halves the path that it takes.
  final func join(_ target: FollowingCell) -> Bool {
    var bypassed: [FollowingCell] = []
    defer { withExtendedLifetime(bypassed) {} }
    return Self.leadersLock {
      var end = target
      while let next = end.leader {
        bypassed.append(next)
        end.leader = next.leader ?? next
        end = next.leader ?? next
      }
      guard end !== self else { return false }
      (leader, hasLeader) = (end, true)
      return true
    }
  }
}
