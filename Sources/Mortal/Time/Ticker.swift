/// The inside of a ``WeakTimer``: owned work that sets itself one alarm after another.
///
/// Sharing it is safe: its lock guards the closure and the alarm, and ticks never overlap.
@usableFromInline
final class Ticker<Owner: AnyObject, C: Clock>: OwnedWork, @unchecked Sendable {
  /// Ticks when an alarm rings. Sharing it is safe for the reason that `Link` is.
  private final class TickLink: Link, @unchecked Sendable {
    private let ticker: Ticker

    init(on alarm: Cell, ticker: Ticker) {
      self.ticker = ticker
      super.init(on: alarm, isCancellable: false)
    }

    override var actor: (any Actor)? { ticker.lock { ticker.callback }?.targetActor.actor }

    override func run() -> Links {
      guard cell.lockedPhase == .succeeded else { return ticker.succeed() }
      guard let queue = ticker.queue else { return ticker.tick() }
      let isQueued = queue.enqueue { [ticker] in WorkList.run(ticker.tick()) }
      return isQueued ? Links() : ticker.succeed()
    }
  }

  private var callback: Callback<Owner>?
  private var alarm: Cell?
  private let clock: C
  /// Zero for a timer that ticks once.
  private let interval: C.Duration
  private var deadline: C.Instant
  private let tolerance: C.Duration?

  /// Starts a timer that is first due after `delay`, and then every `interval` unless that is zero.
  @usableFromInline convenience init(
    delay: C.Duration, interval: C.Duration, tolerance: C.Duration?, clock: C, owner: Owner,
    until token: CancelToken, callback: Callback<Owner>
  ) {
    self.init(
      delay: delay, interval: interval, tolerance: tolerance, clock: clock, owner: owner,
      confinedTo: nil, until: token, callback: callback)
  }

  /// The same, for a timer that ticks on the thread of `queue`, if there is one.
  init(
    delay: C.Duration, interval: C.Duration, tolerance: C.Duration?, clock: C, owner: Owner,
    confinedTo queue: RunLoopQueue?, until token: CancelToken, callback: Callback<Owner>
  ) {
    self.clock = clock
    self.interval = interval
    self.tolerance = tolerance
    self.callback = callback
    deadline = clock.now.advanced(by: max(delay, .zero))
    super.init(owner: owner, confinedTo: queue, until: token)
    setAlarm()
  }

  @usableFromInline override func didSettle() {
    super.didSettle()
    let (alarm, callback) = lock { (self.alarm.take(), self.callback.take()) }
    withExtendedLifetime(callback) { WorkList.run(alarm?.abandon()) }
  }

  private func setAlarm() {
    let next = Alarm.start(at: deadline, tolerance: tolerance, clock: clock)
    // The previous alarm must not be released under the lock.
    var previous: Cell?
    let isLive = lock {
      previous = alarm
      if lockedPhase.isLive { alarm = next }
      return lockedPhase.isLive
    }
    withExtendedLifetime(previous) {}
    guard isLive else { return WorkList.run(next.abandon()) }
    WorkList.run(next.add(TickLink(on: next, ticker: self)))
  }

  /// Calls the closure, and then sets the next alarm or ends the timer.
  private func tick() -> Links {
    guard let callback = lock({ callback }), call(callback), interval > .zero else {
      return succeed()
    }
    // Deadlines count from the start and not from now, so they do not drift. Missed ones are skipped.
    let missed = deadline.duration(to: clock.now) / interval
    let skipped = Int(min(max(missed, 0), Double(Int.max / 2)))
    deadline = deadline.advanced(by: interval * (skipped + 1))
    setAlarm()
    return Links()
  }

  private func call(_ callback: Callback<Owner>) -> Bool {
    guard let owner = activeOwner else { return false }
    callback.call(unsafeDowncast(owner, to: Owner.self))
    return true
  }
}
