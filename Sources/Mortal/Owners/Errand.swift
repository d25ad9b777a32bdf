/// Work that is done for an owner without keeping it. The cell succeeds when the work ends.
///
/// Sharing it is safe: the owner is a constant weak reference, and the watch's lock guards the slot.
@usableFromInline
class Errand: Cell, @unchecked Sendable {
  /// Its place in the ``OwnerWatch``, if it is in it.
  @exclusivity(unchecked) final var watchSlot: UInt32?

  private weak var owner: AnyObject?
  /// A token that ends the work, which is checked again before each use of the owner.
  private let limit: Cell

  init(owner: AnyObject, until token: CancelToken) {
    let lifetime = (owner as? any LifetimeOwner)?.lifetime.token
    self.owner = owner
    limit = token.cell
    super.init()
    if let lifetime { succeed(after: lifetime.cell) } else { OwnerWatch.add(self) }
    succeed(after: token.cell)
  }

  /// The owner, if it is alive and the work has not ended.
  final var activeOwner: AnyObject? { phase.isLive && !limit.phase.isComplete ? owner : nil }

  final var isOrphaned: Bool { owner == nil }

  @usableFromInline override func didSettle() { OwnerWatch.remove(self) }
}
