/// The part of a future that does not depend on its value's type: failing, its bound, and following.
///
/// Sharing it is safe for the reason that `Cell` is.
@usableFromInline
class FutureCell: FollowingCell, @unchecked Sendable {
  /// Written once, under the lock, before the cell fails.
  @usableFromInline @exclusivity(unchecked) final var error: (any Error)?
  /// The link by which a token fails this, for as long as it is pending. Keeping it longer would
  /// keep that token, and a chain of those would be released by recursion.
  @exclusivity(unchecked) private var bound: Link?

  @usableFromInline init(until token: CancelToken, origin: Origin) {
    super.init(origin: origin, isBounded: !token.isNever)
    guard isBounded else { return }
    addProducer()
    let link = ActionLink(on: token.cell) {
      token.isCancelled ? self.fail(CancellationError()) ?? Links() : self.abandon()
    }
    bound = link
    WorkList.run(token.cell.add(link))
  }

  /// Whether it is bounded and can no longer be set, even if the news has not arrived yet.
  @usableFromInline final var isCalledOff: Bool {
    isBounded && lock { bound }?.cell.phase.isComplete ?? true
  }

  /// Takes the value of a cell of the same type that has succeeded.
  @usableFromInline func copyValue(from other: FutureCell) {}

  @usableFromInline override func didSettle() {
    super.didSettle()
    releaseBound()
  }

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
    let wasPending = lock {
      defer { if lockedPhase == .pending { lockedPhase = .following } }
      return lockedPhase == .pending
    }
    guard wasPending else { return nil }
    releaseBound()
    guard join(target) else { return settle(as: .immortal, from: .following) }
    return target.add(ActionLink(on: target) { self.adopt(target, from: .following) ?? Links() })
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
