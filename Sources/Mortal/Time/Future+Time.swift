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
      let alarm = output.alarm(after: delay, tolerance: tolerance, clock: clock)
      alarm.observe {
        alarm.phase == .immortal ? output.abandon() : output.complete(.success(value)) ?? Links()
      }
    }
    return Future(cell: output)
  }

  /// Runs an operation whose product lives until a token cancels, and gives up on it at a deadline.
  ///
  /// At the deadline the result fails with ``TimeoutError`` and the operation's token is cancelled,
  /// without waiting for an answer. After a success in time, that token is cancelled with `lifetime`.
  ///
  /// - Parameters:
  ///   - timeout: How long to wait. If it is zero or negative, the operation does not start.
  ///   - clock: The clock to wait on.
  ///   - lifetime: Cancels the operation or its product. It wins ties.
  ///   - operation: Starts the work, and must destroy what it has made whenever its token cancels.
  /// - Returns: A future of the operation's outcome.
  public static func withTimeout<C: Clock>(
    _ timeout: C.Duration, clock: C = ContinuousClock(), until lifetime: CancelToken,
    operation: (CancelToken) -> Future
  ) -> Future {
    if lifetime.isCancelled { return .cancelled }
    guard timeout > .zero else { return .timedOut }
    let (output, token, verdicts) = (ValueCell<Value>(until: lifetime), Cell(), Counter())
    token.succeed(after: lifetime.cell)

    let alarm = output.alarm(after: timeout, tolerance: nil, clock: clock)
    alarm.observe {
      guard alarm.phase == .succeeded, verdicts.increment() == 1 else { return Links() }
      return token.succeed() + (output.complete(.failure(TimeoutError())) ?? Links())
    }
    let answer = operation(CancelToken(cell: token)).cell
    answer.observe(for: output) {
      guard let result = answer.settledResult, verdicts.increment() == 1 else { return Links() }
      let released = answer.phase == .succeeded ? token.abandon() : token.release(from: lifetime)
      return released + (output.complete(result) ?? Links())
    }
    return Future(cell: output)
  }

  /// Runs an operation that can be called off, asks it to stop at a deadline, and awaits its answer.
  ///
  /// A value that arrives late is still handed over, and so is not lost. If the operation answers
  /// with `CancellationError` because time ran out, the result fails with ``TimeoutError``.
  ///
  /// - Parameters:
  ///   - timeout: How long to wait. If it is zero or negative, the operation does not start.
  ///   - clock: The clock to wait on.
  ///   - token: Also asks the operation to stop. If it already has, the operation does not start.
  ///   - operation: Starts the work, and should fail by cancellation if its token cancels first.
  /// - Returns: A future of the operation's outcome.
  public static func withTimeout<C: Clock>(
    _ timeout: C.Duration, clock: C = ContinuousClock(), unless token: CancelToken = .never,
    operation: (CancelToken) -> Future
  ) -> Future {
    if token.isCancelled { return .cancelled }
    guard timeout > .zero else { return .timedOut }
    let (output, stop) = (ValueCell<Value>(), Cell())
    stop.succeed(after: token.cell)
    let alarm = stop.alarm(after: timeout, tolerance: nil, clock: clock)
    alarm.observe { alarm.phase == .succeeded ? stop.succeed() : Links() }

    let answer = operation(CancelToken(cell: stop))
    answer.cell.observe {
      let isTimeout = answer.isCancelled && alarm.phase == .succeeded && !token.isCancelled
      let result = isTimeout ? .failure(TimeoutError()) : answer.result
      let settled = result.map(output.complete) ?? output.abandon(blaming: answer.cell.origin)
      return stop.release(from: token) + (settled ?? Links())
    }
    return Future(cell: output)
  }
}
