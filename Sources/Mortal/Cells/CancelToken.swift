/// A signal that some work is no longer wanted.
///
/// A token never keeps its ``CancelSource`` alive. When the source is released without having
/// cancelled, the token turns *immortal* and lets go of its callbacks. So a callback may capture
/// an object that stores the token: that cycle ends when the source does.
///
/// ```swift
/// token.onCancel { connection.close() }
/// ```
///
/// Every operation may be called from any thread. Tokens are equal if they are the same token.
public struct CancelToken: Sendable, Hashable, CustomStringConvertible {
  /// Where a token is in its life. Only `cancellable` can change.
  public enum State: Sendable, Hashable {
    /// It may still be cancelled.
    case cancellable
    /// It has been cancelled.
    case cancelled
    /// It never will be cancelled.
    case immortal
  }

  /// A token that is already cancelled.
  public static var cancelled: CancelToken { CancelToken(cell: .succeeded) }

  /// An immortal token, which stands for "no token" wherever one is optional.
  @inlinable public static var never: CancelToken { CancelToken(cell: nil) }

  /// `nil` for ``never``, so that the default argument of nearly every call costs nothing.
  private let storage: Cell?

  @usableFromInline init(cell: Cell?) { storage = cell }

  var cell: Cell { storage ?? .immortal }
  var isNever: Bool { storage == nil }

  /// The state at this moment. Another thread may change `cancellable` at any time.
  public var state: State {
    switch cell.phase {
    case .pending, .following: .cancellable
    case .succeeded, .failed: .cancelled
    case .immortal: .immortal
    }
  }

  /// Whether it has been cancelled.
  public var isCancelled: Bool { state == .cancelled }

  /// Whether it may still be cancelled.
  public var isCancellable: Bool { state == .cancellable }

  /// The type and its state, as in `CancelToken(cancelled)`.
  public var description: String { "CancelToken(\(state))" }

  /// Calls a closure when this token is cancelled, or at once if it already is.
  ///
  /// The token keeps `body` until that has run or can no longer run. Callbacks run in the order in
  /// which they were registered. One that is registered on an actor runs on that actor, and any
  /// other runs on the cancelling thread. Registering, and being called off, cost O(1).
  ///
  /// - Parameters:
  ///   - token: Calls the registration off. It wins ties, and is checked again on the actor.
  ///   - isolation: The actor that the caller is on.
  ///   - body: What to do.
  public func onCancel(
    unless token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: sending @escaping @isolated(any) () -> Void
  ) {
    let callback = Callback(action: body, registeredOn: isolation)
    cell.notify(
      on: .completion, unless: token, targetActor: callback.targetActor, caller: isolation
    ) { _ in
      callback.call(())
    }
  }

  /// Whether two values are the same token.
  public static func == (left: CancelToken, right: CancelToken) -> Bool { left.cell === right.cell }

  /// Hashes the token's identity, which does not change when its state does.
  public func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(cell)) }
}
