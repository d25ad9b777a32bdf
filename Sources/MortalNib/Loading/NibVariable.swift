/// A bare Objective-C reference, which retains its object or not according to how it was set.
///
///     @NibVariable var icon: NibObject?
///     override var members: [NibMember] { [variable("icon", \.$icon)] }
///
/// Assigning to it retains. Where the real variable would point at freed memory, this one reads as
/// `nil` and ``isDangling``.
@propertyWrapper
public struct NibVariable<Value: AnyObject> {
  private var strong: Value?
  private weak var unretained: Value?
  private var isUnretained = false

  public init() {}

  init(_ value: Value?, retains: Bool) {
    if retains {
      strong = value
    } else {
      unretained = value
      isUnretained = value != nil
    }
  }

  public var wrappedValue: Value? {
    get { strong ?? unretained }
    set { self = Self(newValue, retains: true) }
  }

  public var projectedValue: Self {
    get { self }
    set { self = newValue }
  }

  /// Whether it holds an object and keeps that alive.
  public var isRetaining: Bool { strong != nil }

  /// Whether it was set without retaining, and the object has since been freed.
  public var isDangling: Bool { isUnretained && unretained == nil }
}
