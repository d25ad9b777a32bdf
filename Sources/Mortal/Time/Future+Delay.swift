extension Future {
  /// A future that succeeds with a value after a delay.
  ///
  /// - Parameters:
  ///   - value: The value, which is kept until then.
  ///   - delay: How long to wait. If it is zero or negative, the future has succeeded already.
  ///   - tolerance: How much later it may be, so that wake-ups can be shared.
  ///   - clock: The clock to wait on.
  ///   - token: Fails the future with `CancellationError`, stops the wait and releases the value.
  ///     It wins ties.
  /// - Returns: The future.
  public static func delayed<C: Clock>(
    _ value: Value, by delay: C.Duration, tolerance: C.Duration? = nil,
    clock: C = ContinuousClock(),
    unless token: CancelToken = .never
  ) -> Future {
    let output = ValueCell<Value>(until: token)
    if delay <= .zero || token.isCancelled {
      WorkList.run(output.complete(.success(value)))
    } else {
      output.depend(
        on: ClosureDependency(of: []) { _ in Outlook(success: .open, failure: .impossible) })
      WorkList.run(output.reassess())
      let alarm = output.alarm(after: delay, tolerance: tolerance, clock: clock)
      alarm.observe {
        alarm.phase == .immortal ? output.abandon() : output.complete(.success(value)) ?? Links()
      }
    }
    return Future(cell: output)
  }
}
