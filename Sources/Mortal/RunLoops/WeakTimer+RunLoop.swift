import Foundation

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
      errand: Ticker(
        delay: delay, interval: interval, tolerance: tolerance, clock: clock, owner: owner,
        confinedTo: body.queue, until: token, callback: callback))
  }
}
