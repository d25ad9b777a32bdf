/// A value or an error that arrives later, or is known never to arrive.
///
/// A future never keeps its ``Promise`` alive. When the promise is released unset, the future turns
/// *immortal*: it lets go of its callbacks, and awaiting it throws. So a callback may capture an
/// object that stores the future, and an abandoned operation leaks nothing. If a token can still
/// cancel the future, it keeps just the callbacks that a cancellation would run.
///
/// ```swift
/// let name = try await fetchUser(id).map { $0.name }.value
/// ```
///
/// A callback that is registered on an actor runs on that actor. Any other runs on the thread that
/// completes the future. A chain of any length settles in a constant amount of stack.
///
/// Every operation may be called from any thread. Futures are equal if they are the same future.
public struct Future<Value: Sendable>: Sendable, Hashable, CustomStringConvertible {
  /// Where a future is in its life.
  public typealias State = FutureState

  @usableFromInline let cell: ValueCell<Value>

  @inlinable init(cell: ValueCell<Value>) { self.cell = cell }

  /// Creates a future that has succeeded.
  @inlinable @_disfavoredOverload  // A trailing closure is an operation, and not a value.
  public init(value: Value) {
    cell = ValueCell()
    _ = cell.succeed(with: value)
  }

  /// Creates a future that has failed.
  public init(error: any Error) {
    cell = ValueCell()
    _ = cell.fail(error)
  }

  /// A future that has failed with `CancellationError`.
  public static var cancelled: Future { Future(error: CancellationError()) }

  /// A future that has failed with ``TimeoutError``.
  public static var timedOut: Future { Future(error: TimeoutError()) }

  /// An immortal future.
  public static var never: Future {
    let cell = ValueCell<Value>()
    WorkList.run(cell.abandon())
    return Future(cell: cell)
  }

  /// The state at this moment. Another thread may change `pending` or `following` at any time.
  public var state: State {
    switch cell.phase {
    case .pending: .pending
    case .following: .following
    case .succeeded: .succeeded
    case .failed: .failed
    case .immortal: .immortal
    }
  }

  /// The outcome if it has succeeded or failed, and otherwise `nil`. It never waits.
  public var result: Result<Value, any Error>? { cell.phase.isComplete ? cell.settledResult : nil }

  /// Whether it has failed with `CancellationError`.
  public var isCancelled: Bool {
    if case .failure(is CancellationError) = result { true } else { false }
  }

  /// Whether it has failed with ``TimeoutError``.
  public var isTimedOut: Bool {
    if case .failure(is TimeoutError) = result { true } else { false }
  }

  /// A token that is cancelled when this future succeeds or fails, and is immortal if it is.
  public var completion: CancelToken { CancelToken(cell: cell) }

  /// The type and its state, as in `Future(pending)`.
  public var description: String { "Future(\(state))" }

  /// Whether two values are the same future.
  public static func == (left: Future, right: Future) -> Bool { left.cell === right.cell }

  /// Hashes the future's identity, which does not change when its state does.
  public func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(cell)) }
}

/// Where a ``Future`` is in its life. Only `pending` and `following` can change.
public enum FutureState: Sendable, Hashable {
  /// Its promise has not been set.
  case pending
  /// Its promise was set to another future, which has not settled.
  case following
  /// It has a value.
  case succeeded
  /// It has an error.
  case failed
  /// It never will have either.
  case immortal
}
