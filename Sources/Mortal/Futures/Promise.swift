/// The producer's end of a ``Future``. Releasing it unset makes the future immortal.
///
/// A promise can be set once. Each later attempt changes nothing and returns `false`. Callbacks
/// with no actor, or with the caller's, have run when a setter returns. Others are queued.
///
/// A callback that captures its own future's promise keeps that alive until it is set, so hand out
/// only the future.
public final class Promise<Value: Sendable>: Sendable, CustomStringConvertible {
  /// The future that this promise settles.
  public let future: Future<Value>

  /// Creates an unset promise.
  ///
  /// - Parameters:
  ///   - token: Fails the future with `CancellationError` if it cancels while this is unset. While
  ///     it can, releasing this promise does not make the future immortal, but it does release the
  ///     callbacks that a cancellation would not run.
  ///   - fileID: The file to name in an ``ImmortalError``.
  ///   - line: The line to name there.
  @inlinable public init(
    until token: CancelToken = .never, fileID: StaticString = #fileID, line: UInt = #line
  ) {
    future = Future(cell: ValueCell(until: token, origin: Origin(file: fileID, line: line)))
  }

  @inlinable deinit { WorkList.run(future.cell.abandon()) }

  /// The type and its future's state, as in `Promise(pending)`.
  public var description: String { "Promise(\(future.state))" }

  /// Gives the future a value, and returns whether it was still unset.
  @inlinable @discardableResult
  public func succeed(_ value: Value, isolation: isolated (any Actor)? = #isolation) -> Bool {
    set(on: isolation) { $0.succeed(with: value) }
  }

  /// Gives the future an error, and returns whether it was still unset.
  @inlinable @discardableResult
  public func fail(_ error: any Error, isolation: isolated (any Actor)? = #isolation) -> Bool {
    set(on: isolation) { $0.fail(error) }
  }

  /// Makes the future settle as another does, and returns whether it was still unset.
  ///
  /// The promise may then be released. If `other` is this promise's own future, or is derived from
  /// it, they wait for each other. They turn immortal once no token, deadline or other input can end
  /// that wait.
  @inlinable @discardableResult
  public func follow(_ other: Future<Value>, isolation: isolated (any Actor)? = #isolation) -> Bool
  {
    set(on: isolation) { $0.follow(other.cell) }
  }

  @inlinable func set(on actor: (any Actor)?, _ change: (ValueCell<Value>) -> Links?) -> Bool {
    let wasInTime = !future.cell.isCalledOff
    let due = change(future.cell)
    WorkList.run(due, on: actor)
    return wasInTime && due != nil
  }
}

extension Promise where Value == Void {
  /// Makes the future succeed, and returns whether it was still unset.
  @inlinable @discardableResult
  public func succeed(isolation: isolated (any Actor)? = #isolation) -> Bool {
    succeed((), isolation: isolation)
  }
}
