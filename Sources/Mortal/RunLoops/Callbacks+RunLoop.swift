import Foundation

extension Future {
  /// Calls a closure with the value on a run loop when this future succeeds, or at once if it has.
  ///
  /// The closure is called and released only on the run loop's thread, so it may capture objects that
  /// are not `Sendable`. It runs inline if the future is settled on that thread.
  ///
  /// - Parameters:
  ///   - runLoop: The calling thread's run loop. Any other is a programmer error.
  ///   - token: Calls the registration off. It wins ties, and is checked again on the run loop.
  ///   - body: What to do. The future keeps it until it has run or can no longer run.
  public func onSuccess(
    on runLoop: RunLoop, unless token: CancelToken = .never, _ body: @escaping (Value) -> Void
  ) {
    cell.notify(on: .success, unless: token, runLoop: runLoop) {
      if let value = ValueCell<Value>.of($0).value { body(value) }
    }
  }

  /// Calls a closure with the error on a run loop when this future fails, or at once if it has.
  ///
  /// In all else it is like ``onSuccess(on:unless:_:)``.
  public func onFailure(
    on runLoop: RunLoop, unless token: CancelToken = .never, _ body: @escaping (any Error) -> Void
  ) {
    cell.notify(on: .failure, unless: token, runLoop: runLoop) {
      if let error = ValueCell<Value>.of($0).error { body(error) }
    }
  }

  /// Calls a closure with the outcome on a run loop when this future succeeds or fails, or at once
  /// if it has.
  ///
  /// In all else it is like ``onSuccess(on:unless:_:)``.
  public func onCompletion(
    on runLoop: RunLoop, unless token: CancelToken = .never,
    _ body: @escaping (Result<Value, any Error>) -> Void
  ) {
    cell.notify(on: .completion, unless: token, runLoop: runLoop) {
      if let result = ValueCell<Value>.of($0).settledResult { body(result) }
    }
  }
}

extension CancelToken {
  /// Calls a closure on a run loop when this token is cancelled, or at once if it already is.
  ///
  /// In all else it is like ``Future/onSuccess(on:unless:_:)``.
  public func onCancel(
    on runLoop: RunLoop, unless token: CancelToken = .never, _ body: @escaping () -> Void
  ) {
    cell.notify(on: .completion, unless: token, runLoop: runLoop) { _ in body() }
  }
}

extension Cell {
  fileprivate func notify(
    on trigger: Trigger, unless token: CancelToken, runLoop: RunLoop,
    _ body: @escaping (Cell) -> Void
  ) {
    let confined = Confined(body, to: runLoop)
    notify(on: trigger, unless: token, targetActor: TargetActor(nil), caller: nil) { cell in
      confined.use { body in if !token.isCancelled { body(cell) } }
    }
  }
}
