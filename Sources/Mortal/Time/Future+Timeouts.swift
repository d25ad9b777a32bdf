extension Future {
  /// Runs an operation, and fails with ``TimeoutError`` if it has not answered by a deadline.
  ///
  /// The result fails at the deadline whatever the operation does, even if that ignores its token or
  /// releases its promise. The operation's token is cancelled then, and turns immortal after an
  /// answer in time.
  ///
  /// - Parameters:
  ///   - timeout: How long to wait. If it is zero or negative, the operation does not start.
  ///   - clock: The clock to wait on.
  ///   - token: Cancels the operation, and fails the result with `CancellationError`. It wins ties.
  ///   - isolation: The actor that the caller is on, where `onLateValue` will run.
  ///   - operation: Starts the work, and should stop it if its token cancels.
  ///   - onLateValue: Disposes of a value that arrives after the result has failed. It is kept until
  ///     it has run or can no longer run.
  /// - Returns: A future of the operation's outcome.
  public static func withTimeout<C: Clock>(
    _ timeout: C.Duration, clock: C = ContinuousClock(), unless token: CancelToken = .never,
    isolation: isolated (any Actor)? = #isolation, operation: (CancelToken) -> Future,
    @_inheritActorContext onLateValue: (@Sendable @isolated(any) (Value) -> Void)? = nil
  ) -> Future {
    run(
      operation, within: timeout, clock: clock, token: token, tokenOutlastsSuccess: false,
      onLateValue: Callback(ifAny: onLateValue, registeredOn: isolation))
  }

  /// Runs an operation whose product lives until a token cancels, and fails with ``TimeoutError`` if
  /// it has not answered by a deadline.
  ///
  /// This is like the form that takes a guard, except that after a success in time, the operation's
  /// token is still cancelled with `lifetime`.
  ///
  /// - Parameters:
  ///   - timeout: How long to wait. If it is zero or negative, the operation does not start.
  ///   - clock: The clock to wait on.
  ///   - lifetime: Cancels the operation or its product. It wins ties.
  ///   - isolation: The actor that the caller is on, where `onLateValue` will run.
  ///   - operation: Starts the work, and must destroy what it has made whenever its token cancels.
  ///   - onLateValue: Disposes of a value that arrives after the result has failed. It is kept until
  ///     it has run or can no longer run.
  /// - Returns: A future of the operation's outcome.
  public static func withTimeout<C: Clock>(
    _ timeout: C.Duration, clock: C = ContinuousClock(), until lifetime: CancelToken,
    isolation: isolated (any Actor)? = #isolation, operation: (CancelToken) -> Future,
    @_inheritActorContext onLateValue: (@Sendable @isolated(any) (Value) -> Void)? = nil
  ) -> Future {
    run(
      operation, within: timeout, clock: clock, token: lifetime, tokenOutlastsSuccess: true,
      onLateValue: Callback(ifAny: onLateValue, registeredOn: isolation))
  }

  /// Runs an operation, asks it to stop at a deadline, and waits for its answer however late that is.
  ///
  /// A value that arrives late is still handed over. If the operation answers with
  /// `CancellationError` because time ran out, the result fails with ``TimeoutError``.
  ///
  /// - Parameters:
  ///   - timeout: When to cancel the operation's token. If it is zero or negative, the operation does
  ///     not start.
  ///   - clock: The clock to wait on.
  ///   - token: Also asks the operation to stop. If it already has, the operation does not start.
  ///   - operation: Starts the work, and should fail by cancellation if its token cancels first.
  /// - Returns: A future of the operation's outcome.
  public static func waitForAnswer<C: Clock>(
    cancellingAfter timeout: C.Duration, clock: C = ContinuousClock(),
    unless token: CancelToken = .never, operation: (CancelToken) -> Future
  ) -> Future {
    if token.isCancelled { return .cancelled }
    guard timeout > .zero else { return .timedOut }
    let stop = ChildCell(of: token)
    let alarm = stop.alarm(after: timeout, tolerance: nil, clock: clock)
    alarm.observe { alarm.phase == .succeeded ? stop.succeed() : Links() }

    let answer = operation(CancelToken(cell: stop))
    let output = ValueCell<Value>()
    output.depend(on: ClosureDependency(of: [answer.cell]) { outlookOf in outlookOf(answer.cell) })
    output.observe { stop.release(from: token) }
    answer.cell.watch(for: output) {
      guard let result = answer.result else { return output.reassess() }
      let isTimeout = answer.isCancelled && alarm.phase == .succeeded && !token.isCancelled
      return output.complete(isTimeout ? .failure(TimeoutError()) : result) ?? Links()
    }
    return Future(cell: output)
  }

  private static func run<C: Clock>(
    _ operation: (CancelToken) -> Future, within timeout: C.Duration, clock: C, token: CancelToken,
    tokenOutlastsSuccess: Bool, onLateValue: Callback<Value>?
  ) -> Future {
    if token.isCancelled { return .cancelled }
    guard timeout > .zero else { return .timedOut }
    let output = ValueCell<Value>(until: token)
    let stop = ChildCell(of: token)
    let decision = OnceFlag()
    let alarm = output.alarm(after: timeout, tolerance: nil, clock: clock)
    alarm.observe {
      guard alarm.phase == .succeeded, decision.take() else { return Links() }
      return stop.succeed() + (output.fail(TimeoutError()) ?? Links())
    }

    let answer = operation(CancelToken(cell: stop))
    output.depend(
      on: ClosureDependency(of: [answer.cell]) { outlookOf in
        Outlook(success: outlookOf(answer.cell).success.unless(stop), failure: .open)
      })
    answer.cell.watch(for: output) {
      guard let result = answer.result else { return output.reassess() }
      guard decision.take() else { return Links() }
      let due = output.complete(result) ?? Links()
      let hasProduct = tokenOutlastsSuccess && output.phase == .succeeded
      return (hasProduct ? stop.abandon() : stop.release(from: token)) + due
    }
    if let onLateValue {
      output.observe {
        guard output.phase == .failed else { return Links() }
        answer.cell.notify(
          on: .success, unless: .never, targetActor: onLateValue.targetActor, caller: nil
        ) {
          if let value = ValueCell<Value>.of($0).value { onLateValue.call(value) }
        }
        return Links()
      }
    }
    return Future(cell: output)
  }
}
