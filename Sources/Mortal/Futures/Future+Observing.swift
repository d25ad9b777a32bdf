extension Future {
  /// Calls a closure with the value when this future succeeds, or at once if it has.
  ///
  /// - Parameters:
  ///   - token: Calls the registration off, and releases `body` at once. It wins ties, and is
  ///     checked again on the actor.
  ///   - isolation: The actor that the caller is on.
  ///   - body: What to do. The future keeps it until it has run or can no longer run.
  @inlinable public func onSuccess(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: sending @escaping @isolated(any) (Value) -> Void
  ) {
    let callback = Callback(body, registeredOn: isolation)
    cell.notify(on: .success, unless: token, targetActor: callback.targetActor, caller: isolation) {
      if let value = ValueCell<Value>.of($0).value { callback.call(value) }
    }
  }

  /// Calls a closure with the error when this future fails, or at once if it has.
  ///
  /// - Parameters:
  ///   - token: Calls the registration off, and releases `body` at once. It wins ties, and is
  ///     checked again on the actor.
  ///   - isolation: The actor that the caller is on.
  ///   - body: What to do. The future keeps it until it has run or can no longer run.
  @inlinable public func onFailure(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: sending @escaping @isolated(any) (any Error) -> Void
  ) {
    let callback = Callback(body, registeredOn: isolation)
    cell.notify(on: .failure, unless: token, targetActor: callback.targetActor, caller: isolation) {
      if let error = ValueCell<Value>.of($0).error { callback.call(error) }
    }
  }

  /// Calls a closure with the outcome when this future succeeds or fails, or at once if it has.
  ///
  /// - Parameters:
  ///   - token: Calls the registration off, and releases `body` at once. It wins ties, and is
  ///     checked again on the actor.
  ///   - isolation: The actor that the caller is on.
  ///   - body: What to do. The future keeps it until it has run or can no longer run.
  @inlinable public func onCompletion(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body:
      sending @escaping @isolated(any) (Result<Value, any Error>) -> Void
  ) {
    let callback = Callback(body, registeredOn: isolation)
    cell.notify(
      on: .completion, unless: token, targetActor: callback.targetActor, caller: isolation
    ) {
      if let result = ValueCell<Value>.of($0).settledResult { callback.call(result) }
    }
  }
}
