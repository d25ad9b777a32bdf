/// Weak storage for a delegate that a superclass keeps `unowned(unsafe)`.
///
/// Such a class calls freed memory if it outlives its delegate, even by a moment. Override its
/// property in a subclass, and it reads `nil` instead:
///
/// ```swift
/// final class SafeFeed: Feed {
///   private let safeDelegate = SafeDelegate<any FeedDelegate>()
///
///   override var delegate: (any FeedDelegate)? {
///     get { safeDelegate.value }
///     set { safeDelegate.set(newValue) { super.delegate = $0 } }
///   }
/// }
/// ```
///
/// The superclass has to be told as well, because its setter may note what the delegate can do. It
/// must read the delegate through the property, and not from storage of its own.
public final class SafeDelegate<Delegate> {
  private var reference = WeakReference<Delegate>()

  /// Creates storage with no delegate.
  public init() {}

  /// The delegate, or `nil` if there is none or it is gone. It may be read on any thread.
  public var value: Delegate? { Lock(for: self)() { reference }.value }

  /// Stores a delegate without keeping it, and then tells the wrapped object.
  ///
  /// - Parameters:
  ///   - delegate: An instance of a class, or `nil`.
  ///   - tell: Gives the delegate to the wrapped object. ``value`` is the new one by then.
  public func set(_ delegate: Delegate?, telling tell: (Delegate?) -> Void) {
    let new = delegate.map(WeakReference.init) ?? WeakReference()
    Lock(for: self)() { reference = new }
    tell(delegate)
  }
}

// Its lock guards the reference.
extension SafeDelegate: @unchecked Sendable where Delegate: Sendable {}

/// A weak reference to a value whose type may be a protocol, which `weak` itself does not allow.
struct WeakReference<Value> {
  private(set) weak var object: AnyObject?

  init() {}

  init(_ value: Value) {
    require(
      type(of: value as Any) is AnyClass,
      "a delegate is held weakly, so it must be an instance of a class, but it is a \(type(of: value as Any))"
    )
    object = value as AnyObject
  }

  var value: Value? { object.flatMap { $0 as? Value } }
}
