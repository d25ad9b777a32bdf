/// Work that is done for an owner without keeping it. The cell succeeds when the work ends.
///
/// Sharing it is safe: the owner is a constant weak reference, which is read only on the owner's own
/// thread if it has one, and the watch's lock guards the slot.
@usableFromInline
class OwnedWork: Cell, @unchecked Sendable {
  /// Its place in the ``OwnerWatch``, if it is in it.
  @exclusivity(unchecked) final var watchSlot: UInt32?
  /// The way to the only thread that may touch the owner, if there is such a thread.
  final let queue: RunLoopQueue?

  private weak var owner: AnyObject?
  /// A token that ends the work, which is checked again before each use of the owner.
  private let limit: Cell

  init(owner: AnyObject, confinedTo queue: RunLoopQueue? = nil, until token: CancelToken) {
    let lifetime = (owner as? any LifetimeOwner)?.lifetime.token
    self.owner = owner
    self.queue = queue
    limit = token.cell
    super.init()
    if let lifetime { succeed(after: lifetime.cell) } else { OwnerWatch.add(self) }
    succeed(after: token.cell)
  }

  /// The owner, if it is alive, the work has not ended, and this thread may touch it.
  final var activeOwner: AnyObject? { isUnderWay && mayTouchOwner ? owner : nil }

  /// Whether the work goes on, as far as this thread can tell.
  final var isActive: Bool { isUnderWay && !isOrphaned }

  /// Whether this thread can tell that the owner is gone.
  final var isOrphaned: Bool { mayTouchOwner && owner == nil }

  private var isUnderWay: Bool { phase.isLive && !limit.phase.isComplete }

  /// Even reading a weak reference holds the object for a moment, and so may run its `deinit`.
  private var mayTouchOwner: Bool { queue?.isCurrent ?? true }

  @usableFromInline override func didSettle() { OwnerWatch.remove(self) }
}
