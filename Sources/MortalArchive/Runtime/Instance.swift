/// Lets objects and values travel alike: an object as itself, a struct or an enum in a box.
enum Instance {
  private final class Box<Value> {
    var value: Value

    init(_ value: Value) { self.value = value }
  }

  static func wrap<Value>(_ value: Value) -> AnyObject {
    Value.self is AnyClass ? unsafeBitCast(value, to: AnyObject.self) : Box(value)
  }

  /// The instance must be a `Value`, or have been wrapped as one.
  static func unwrap<Value>(_ instance: AnyObject) -> Value {
    Value.self is AnyClass
      ? unsafeBitCast(instance, to: Value.self)
      : unsafeDowncast(instance, to: Box<Value>.self).value
  }

  static func modify<Value>(_ instance: AnyObject, _ body: (inout Value) throws -> Void) rethrows {
    guard Value.self is AnyClass else {
      return try body(&unsafeDowncast(instance, to: Box<Value>.self).value)
    }
    var object = unsafeBitCast(instance, to: Value.self)
    try body(&object)
  }

  /// Lends the address that the offsets of a `Value`'s stored properties start from.
  static func withAddress<Value, Result>(
    of instance: AnyObject, as type: Value.Type, _ body: (UnsafeMutableRawPointer) -> Result
  ) -> Result {
    guard type is AnyClass else {
      let box = unsafeDowncast(instance, to: Box<Value>.self)
      return withUnsafeMutablePointer(to: &box.value) { body($0) }
    }
    return withExtendedLifetime(instance) { body(Unmanaged.passUnretained(instance).toOpaque()) }
  }
}
