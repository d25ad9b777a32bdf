/// The part of a future's inside that does not depend on its value's type: bounds and following.
///
/// Sharing it is safe for the reason that `Cell` is.
@usableFromInline
class FutureCell: Cell, @unchecked Sendable {
  /// Written once, under the lock, before the cell fails.
  @usableFromInline @exclusivity(unchecked) final var error: (any Error)?
  /// The link by which a token fails this, for as long as it is pending. Keeping it longer would
  /// keep that token, and a chain of those would be released by recursion.
  @exclusivity(unchecked) private var bound: Link?

  @usableFromInline init(until token: CancelToken, origin: Origin) {
    super.init(origin: origin, isBounded: !token.isNever)
    guard isBounded else { return }
    let link = WatchingLink(on: token.cell, dependent: self) {
      token.isCancelled ? self.fail(CancellationError()) ?? Links() : self.reassess()
    }
    bound = link
    WorkList.run(token.cell.add(link))
  }

  /// The token that can fail this, if it is still pending.
  final var boundingToken: Cell? { isBounded ? lock { bound }?.cell : nil }

  /// Whether it is bounded and can no longer be set, even if the news has not arrived yet.
  @usableFromInline final var isCalledOff: Bool {
    isBounded && boundingToken?.phase.isComplete ?? true
  }

  override var inputs: [Cell] {
    guard let token = boundingToken else { return super.inputs }
    return super.inputs + [token]
  }

  override func forecast(given outlookOf: (Cell) -> Outlook) -> Outlook {
    // The token is read first. If this begins to follow another cell meanwhile, the token no longer
    // wins over that cell's outcome, so nothing is concluded.
    guard let token = boundingToken else { return super.forecast(given: outlookOf) }
    var outlook = super.forecast { outlookOf($0).unless(token) }
    outlook.failure = outlook.failure.or(token.cancellation(given: outlookOf))
    return phase == .pending ? outlook : self.outlook
  }

  /// Takes the value of a cell of the same type that has succeeded.
  @usableFromInline func copyValue(from other: FutureCell) {}

  @usableFromInline override func didSettle() { releaseBound() }

  /// Makes a pending cell succeed, and returns `nil` if it was not pending. The bound wins ties.
  @usableFromInline final func succeed(storing store: () -> Void) -> Links? {
    isCalledOff ? fail(CancellationError()) : settle(as: .succeeded, store: store)
  }

  @usableFromInline final func fail(_ cause: any Error) -> Links? {
    let cause = isCalledOff ? CancellationError() : cause
    return settle(as: .failed) { error = cause }
  }

  /// Takes the outcome of `target` now or later, and returns `nil` if this was not pending.
  @usableFromInline final func follow(_ target: FutureCell) -> Links? {
    if isCalledOff { return fail(CancellationError()) }
    guard target.phase.isLive else { return adopt(target, from: .pending) }
    let link = FollowingLink(on: target, follower: self)
    var replaced: Dependency?
    defer { withExtendedLifetime(replaced) {} }
    let wasPending = lock {
      guard lockedPhase == .pending else { return false }
      lockedPhase = .following
      replaced = lockedDependency
      lockedDependency = link
      return true
    }
    guard wasPending else { return nil }
    releaseBound()
    let due = target.add(link)
    return due + DependencyCycle.check(self, following: target)
  }

  private func releaseBound() {
    if isBounded { lock { bound.take() }?.cancel() }
  }

  /// Settles as another cell has. If that succeeded, its value must be of this one's type.
  final func adopt(_ settled: FutureCell, from expected: Phase) -> Links? {
    let phase = settled.lockedPhase
    return settle(
      as: phase, from: expected, blaming: phase == .immortal ? settled.origin : .unknown
    ) {
      if phase == .succeeded { copyValue(from: settled) } else { error = settled.error }
    }
  }
}

/// Hands a future's outcome to one that follows it. Sharing it is safe for the reason that `Link` is.
private final class FollowingLink: Link, @unchecked Sendable {
  private let follower: FutureCell

  init(on target: FutureCell, follower: FutureCell) {
    self.follower = follower
    super.init(on: target, isCancellable: false)
  }

  override var dependent: Cell? { follower }

  override func outlook(given outlookOf: (Cell) -> Outlook) -> Outlook { outlookOf(cell) }

  override func cellDidNarrow() -> Links { follower.reassess() }

  override func run() -> Links {
    follower.adopt(unsafeDowncast(cell, to: FutureCell.self), from: .following) ?? Links()
  }
}
