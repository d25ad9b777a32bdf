extension Future {
  /// A future of what a closure makes of this one's value. An error passes through.
  ///
  /// If the closure throws, the new future fails. If this one is immortal, so is the new one, once
  /// `token` can no longer cancel it.
  ///
  /// - Parameters:
  ///   - token: If it cancels before `body` has returned, the new future fails with
  ///     `CancellationError`, and a `body` that has not started is released at once. It wins ties.
  ///   - isolation: The actor that the caller is on, where `body` will run.
  ///   - body: The closure. This future keeps it until it has run or can no longer run.
  /// - Returns: The new future.
  @inlinable public func map<New>(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: sending @escaping @isolated(any) (Value) throws -> New
  ) -> Future<New> {
    derive(on: .success, unless: token, caller: isolation, body) { input, output, body in
      try ValueCell<Value>.of(input).value.flatMap {
        ValueCell<New>.of(output).succeed(with: try body.call($0, returning: New.self))
      }
    }
  }

  /// A future that follows the one that a closure makes of this one's value. An error passes
  /// through.
  ///
  /// The closure and the token are treated as in ``map(unless:isolation:_:)``.
  @inlinable public func flatMap<New>(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: sending @escaping @isolated(any) (Value) throws -> Future<New>
  ) -> Future<New> {
    derive(on: .success, unless: token, caller: isolation, body) { input, output, body in
      try ValueCell<Value>.of(input).value.flatMap {
        output.follow(try body.call($0, returning: Future<New>.self).cell)
      }
    }
  }

  /// A future of what a closure makes of this one's error, which may be a cancellation or a
  /// timeout. A value passes through.
  ///
  /// The closure and the token are treated as in ``map(unless:isolation:_:)``.
  @inlinable public func recover(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: sending @escaping @isolated(any) (any Error) throws -> Value
  ) -> Future {
    derive(on: .failure, unless: token, caller: isolation, body) { input, output, body in
      try ValueCell<Value>.of(input).error.flatMap {
        ValueCell<Value>.of(output).succeed(
          with: try body.call($0 as any Error, returning: Value.self))
      }
    }
  }

  /// A future that follows the one that a closure makes of this one's error, which may be a
  /// cancellation or a timeout. A value passes through.
  ///
  /// The closure and the token are treated as in ``map(unless:isolation:_:)``.
  @inlinable public func flatRecover(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: sending @escaping @isolated(any) (any Error) throws -> Future
  ) -> Future {
    derive(on: .failure, unless: token, caller: isolation, body) { input, output, body in
      try ValueCell<Value>.of(input).error.flatMap {
        output.follow(try body.call($0 as any Error, returning: Future.self).cell)
      }
    }
  }

  /// A future of what a closure makes of this one's outcome, which it replaces.
  ///
  /// The closure and the token are treated as in ``map(unless:isolation:_:)``.
  @inlinable public func transform<New>(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body:
      sending @escaping @isolated(any) (Result<Value, any Error>) throws -> New
  ) -> Future<New> {
    derive(on: .completion, unless: token, caller: isolation, body) { input, output, body in
      try ValueCell<Value>.of(input).settledResult.flatMap {
        ValueCell<New>.of(output).succeed(with: try body.call($0, returning: New.self))
      }
    }
  }

  /// A future that follows the one that a closure makes of this one's outcome.
  ///
  /// The closure and the token are treated as in ``map(unless:isolation:_:)``.
  @inlinable public func flatTransform<New>(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body:
      sending @escaping @isolated(any) (Result<Value, any Error>) throws -> Future<New>
  ) -> Future<New> {
    derive(on: .completion, unless: token, caller: isolation, body) { input, output, body in
      try ValueCell<Value>.of(input).settledResult.flatMap {
        output.follow(try body.call($0, returning: Future<New>.self).cell)
      }
    }
  }

  /// A future with this one's outcome, or that fails with `CancellationError` if a token cancels
  /// first. The token wins ties, and this future is not affected.
  public func unless(_ token: CancelToken) -> Future {
    guard token.state != .immortal else { return self }
    let nothing: @Sendable (Value) -> Void = { _ in }
    return derive(on: .never, unless: token, caller: nil, nothing) { _, _, _ in nil }
  }

  /// A future that follows the future which is this one's value.
  public func flatten<Inner>() -> Future<Inner> where Value == Future<Inner> {
    flatMap(isolation: nil) { $0 }
  }

  @inlinable func derive<Input, Output, New>(
    on trigger: Trigger, unless token: CancelToken, caller: (any Actor)?,
    _ body: @escaping @isolated(any) (Input) throws -> Output, step: @escaping FutureCell.Step
  ) -> Future<New> {
    let output = ValueCell<New>(until: token)
    cell.derive(
      output, on: trigger, targetActor: TargetActor(body.isolation ?? caller), caller: caller,
      transform: Transform(body), step)
    return Future<New>(cell: output)
  }
}
