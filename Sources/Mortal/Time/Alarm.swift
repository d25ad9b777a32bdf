/// Makes cells that succeed when a clock reaches a deadline.
enum Alarm {
  /// Starts an alarm. Making it immortal stops it, and frees its place in the queue at once.
  static func start<C: Clock>(at deadline: C.Instant, tolerance: C.Duration?, clock: C) -> Cell {
    // The standard clock is most of all use, and a task for each alarm would cost kilobytes.
    if C.self == ContinuousClock.self {
      return AlarmQueue.add(
        at: unsafeBitCast(deadline, to: ContinuousClock.Instant.self),
        tolerance: tolerance.map { unsafeBitCast($0, to: Duration.self) } ?? .zero)
    }
    let alarm = Cell()
    let sleeper = Task.detached {
      let hasRung = (try? await clock.sleep(until: deadline, tolerance: tolerance)) != nil
      WorkList.run(alarm.settle(as: hasRung ? .succeeded : .immortal))
    }
    alarm.observe {
      if alarm.phase == .immortal { sleeper.cancel() }
      return Links()
    }
    return alarm
  }
}

extension Cell {
  /// Starts an alarm that is stopped when this cell settles.
  final func alarm<C: Clock>(after delay: C.Duration, tolerance: C.Duration?, clock: C) -> Cell {
    let alarm = Alarm.start(at: clock.now.advanced(by: delay), tolerance: tolerance, clock: clock)
    observe { alarm.abandon() }
    return alarm
  }
}
