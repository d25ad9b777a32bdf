/// The span of an object's life, as a token. Releasing it means *cancel*.
///
/// This is the opposite of a ``CancelSource``, whose release means *never*. Store one in an object,
/// and whatever was started with its token ends when the object does.
///
/// ```swift
/// final class Screen: LifetimeOwner {
///   let lifetime = Lifetime()
///
///   func open() { download(url, until: lifetime.token) }
/// }
/// ```
///
/// A callback that the lifetime's end would run, such as one on its token, must not capture the
/// object that stores the lifetime, since neither could then be released.
public final class Lifetime: Sendable {
  /// The token that is cancelled when this ends.
  public let token: CancelToken

  /// Creates a lifetime, which also ends if `parent` is cancelled.
  public init(until parent: CancelToken = .never) {
    token = CancelToken(cell: Cell())
    token.cell.succeed(after: parent.cell)
  }

  deinit { WorkList.run(token.cell.succeed()) }

  /// Ends the lifetime before its release. Doing so again changes nothing.
  public func end(isolation: isolated (any Actor)? = #isolation) {
    WorkList.run(token.cell.succeed(), on: isolation)
  }

  /// A token that is cancelled when any object is gone. It does not keep the object alive.
  ///
  /// For a ``LifetimeOwner`` this is its lifetime's token, which cancels during the object's
  /// release. Swift tells no one when any other object goes, so those are looked at ten times a
  /// second; with many thousands, less often, so that looking takes at most 1% of a core.
  public static func token(of object: AnyObject) -> CancelToken {
    (object as? any LifetimeOwner)?.lifetime.token ?? OwnerWatch.token(of: object)
  }
}

/// An object that stores its ``Lifetime``, so that what it owns ends at the very moment it goes.
///
/// Timers, observers and tasks work for any owner. For one that conforms, they are torn down during
/// its release, and nothing has to watch for that.
public protocol LifetimeOwner: AnyObject {
  /// A lifetime that only this object keeps, as in `let lifetime = Lifetime()`.
  nonisolated var lifetime: Lifetime { get }
}
