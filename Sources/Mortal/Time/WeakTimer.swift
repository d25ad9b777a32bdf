import Foundation

/// A timer that never keeps its owner alive, and stops when the owner goes.
///
/// ```swift
/// WeakTimer.repeating(every: .seconds(15), owner: self) { owner in owner.refresh() }
/// ```
///
/// It needs no run loop. A timer that is started on an actor ticks on that actor, and any other on
/// a background thread. For an owner that is not `Sendable`, name its run loop instead. A timer
/// never ticks once its owner is gone; see ``Lifetime/token(of:)`` for how soon after that its
/// closure is released.
///
/// Starting and stopping cost O(log timers) on the continuous clock. Any other takes a task each.
public struct WeakTimer: Sendable {
  private let work: OwnedWork

  @usableFromInline init(work: OwnedWork) { self.work = work }

  /// Whether it may still tick.
  public var isRunning: Bool { work.isActive }

  /// Stops the timer and releases its closure.
  ///
  /// If this is called on the timer's actor or run loop, no tick starts afterwards. On another
  /// thread, one may be under way already.
  public func stop() { WorkList.run(work.succeed()) }

  /// Calls a closure at a fixed interval, for as long as its owner lives.
  ///
  /// Ticks keep to the schedule that began with this call, and never overlap. If some are missed,
  /// the closure is called once, and not once for each.
  ///
  /// - Parameters:
  ///   - interval: The time until the first tick, and between ticks. It must be positive.
  ///   - tolerance: How much later a tick may be, so that wake-ups can be shared.
  ///   - clock: The clock to wait on.
  ///   - owner: The object to pass to `body`. It is held only while `body` runs.
  ///   - token: Also stops the timer.
  ///   - isolation: The actor that the caller is on, where `body` will run.
  ///   - body: What to do. It must not capture the owner, and is released when the timer ends.
  /// - Returns: A handle, which may be discarded.
  @inlinable @discardableResult
  public static func repeating<Owner: AnyObject & Sendable, C: Clock>(
    every interval: C.Duration, tolerance: C.Duration? = nil, clock: C = ContinuousClock(),
    owner: Owner,
    until token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: sending @escaping @isolated(any) (Owner) -> Void
  ) -> WeakTimer {
    WeakTimer(
      work: Ticker(
        delay: interval, interval: checked(interval), tolerance: tolerance, clock: clock,
        owner: owner, until: token,
        callback: Callback(body, registeredOn: isolation)))
  }

  /// Calls a closure at a fixed interval, isolated to an actor that it does not keep.
  ///
  /// In all else it is like the form that takes any owner.
  @inlinable @discardableResult
  public static func repeating<Owner: Actor, C: Clock>(
    every interval: C.Duration, tolerance: C.Duration? = nil, clock: C = ContinuousClock(),
    owner: Owner,
    until token: CancelToken = .never, _ body: @escaping @Sendable (isolated Owner) -> Void
  ) -> WeakTimer {
    WeakTimer(
      work: Ticker(
        delay: interval, interval: checked(interval), tolerance: tolerance, clock: clock,
        owner: owner, until: token,
        callback: Callback(isolatedTo: owner, body)))
  }

  /// Calls a closure once after a delay, if its owner is still alive.
  ///
  /// - Parameters:
  ///   - delay: How long to wait. Zero or less is due at once, though never within this call.
  ///   - tolerance: How much later a tick may be, so that wake-ups can be shared.
  ///   - clock: The clock to wait on.
  ///   - owner: The object to pass to `body`. It is held only while `body` runs.
  ///   - token: Also stops the timer.
  ///   - isolation: The actor that the caller is on, where `body` will run.
  ///   - body: What to do. It must not capture the owner, and is released when the timer ends.
  /// - Returns: A handle, which may be discarded.
  @inlinable @discardableResult
  public static func once<Owner: AnyObject & Sendable, C: Clock>(
    after delay: C.Duration, tolerance: C.Duration? = nil, clock: C = ContinuousClock(),
    owner: Owner,
    until token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: sending @escaping @isolated(any) (Owner) -> Void
  ) -> WeakTimer {
    WeakTimer(
      work: Ticker(
        delay: delay, interval: .zero, tolerance: tolerance, clock: clock, owner: owner,
        until: token,
        callback: Callback(body, registeredOn: isolation)))
  }

  /// Calls a closure once after a delay, isolated to an actor that it does not keep.
  ///
  /// In all else it is like the form that takes any owner.
  @inlinable @discardableResult
  public static func once<Owner: Actor, C: Clock>(
    after delay: C.Duration, tolerance: C.Duration? = nil, clock: C = ContinuousClock(),
    owner: Owner,
    until token: CancelToken = .never, _ body: @escaping @Sendable (isolated Owner) -> Void
  ) -> WeakTimer {
    WeakTimer(
      work: Ticker(
        delay: delay, interval: .zero, tolerance: tolerance, clock: clock, owner: owner,
        until: token,
        callback: Callback(isolatedTo: owner, body)))
  }

  @usableFromInline static func checked<Interval: DurationProtocol>(_ interval: Interval)
    -> Interval
  {
    require(interval > .zero, "a timer's repeat interval must be positive, but it is \(interval)")
    return interval
  }
}

extension WeakTimer {
  /// Calls a closure on a run loop at a fixed interval, for as long as its owner lives.
  ///
  /// ```swift
  /// WeakTimer.repeating(every: .seconds(15), on: RunLoop.current, owner: self) { $0.refresh() }
  /// ```
  ///
  /// The owner and the closure are touched only on the run loop's thread, so they need not be
  /// `Sendable`. The timer ticks in the run loop's common modes, and keeps it running. Its schedule is
  /// that of the form with no run loop.
  ///
  /// - Parameters:
  ///   - interval: The time until the first tick, and between ticks. It must be positive.
  ///   - tolerance: How much later a tick may be, so that wake-ups can be shared.
  ///   - clock: The clock to wait on.
  ///   - runLoop: The calling thread's run loop. Any other is a programmer error.
  ///   - owner: The object to pass to `body`. It is held only while `body` runs.
  ///   - token: Also stops the timer.
  ///   - body: What to do. It must not capture the owner, and is released when the timer ends.
  /// - Returns: A handle, which may be discarded.
  @discardableResult
  public static func repeating<Owner: AnyObject, C: Clock>(
    every interval: C.Duration, tolerance: C.Duration? = nil, clock: C = ContinuousClock(),
    on runLoop: RunLoop, owner: Owner, until token: CancelToken = .never,
    _ body: @escaping (Owner) -> Void
  ) -> WeakTimer {
    start(
      delay: interval, interval: checked(interval), tolerance: tolerance, clock: clock,
      owner: owner, until: token, body: Confined(body, to: runLoop))
  }

  /// Calls a closure once on a run loop after a delay, if its owner is still alive.
  ///
  /// A delay of zero or less is due at once, though never within this call. In all else it is like
  /// ``repeating(every:tolerance:clock:on:owner:until:_:)``.
  @discardableResult
  public static func once<Owner: AnyObject, C: Clock>(
    after delay: C.Duration, tolerance: C.Duration? = nil, clock: C = ContinuousClock(),
    on runLoop: RunLoop, owner: Owner, until token: CancelToken = .never,
    _ body: @escaping (Owner) -> Void
  ) -> WeakTimer {
    start(
      delay: delay, interval: .zero, tolerance: tolerance, clock: clock, owner: owner, until: token,
      body: Confined(body, to: runLoop))
  }

  private static func start<Owner: AnyObject, C: Clock>(
    delay: C.Duration, interval: C.Duration, tolerance: C.Duration?, clock: C, owner: Owner,
    until token: CancelToken, body: Confined<(Owner) -> Void>
  ) -> WeakTimer {
    let callback = Callback<Owner>({ @Sendable in body.value?($0) }, registeredOn: nil)
    return WeakTimer(
      work: Ticker(
        delay: delay, interval: interval, tolerance: tolerance, clock: clock, owner: owner,
        confinedTo: body.queue, until: token, callback: callback))
  }
}
