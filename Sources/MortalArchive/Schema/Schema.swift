/// Collects what the macro says about a type. Only code that the macro writes may use it.
public final class _Schema {
  public struct Traits: OptionSet, Sendable {
    public static let hasDefault = Traits(rawValue: 1)
    /// The property is `weak` or `unowned`.
    public static let doesNotOwn = Traits(rawValue: 2)
    /// The type has no initialiser that sets the property.
    public static let needsSetter = Traits(rawValue: 4)

    /// The property has a `willSet` or a `didSet`.
    public static let isObserved = Traits(rawValue: 8)

    public let rawValue: UInt8

    public init(rawValue: UInt8) { self.rawValue = rawValue }
  }

  /// A class and its superclasses, or a struct, give one layout. An enum gives one for each case.
  private(set) var layouts: [Layout] = []
  /// The position in `layouts` of an enum's value.
  private(set) var caseNumber: ((AnyObject) -> Int)?
  /// For each existential type, which classes it can hold.
  private(set) var protocols: [ObjectIdentifier: (AnyClass) -> Bool] = [:]

  /// Begins a struct, or a class once its superclass has been described.
  public func type<Owner>(
    _ type: Owner.Type, name: String?, formerly: [String],
    make: @escaping (_Reader) throws -> Owner,
    didLoad: @escaping (inout Owner, () -> LoadContext) throws -> Void
  ) {
    let layout = Layout(
      type, name: name ?? TypeName.qualified(type), formerNames: formerly,
      inheriting: layouts.popLast()
    ) { reader in
      var owner = try make(reader)
      if !(type is AnyClass), let context = reader.context { try didLoad(&owner, context) }
      return Instance.wrap(owner)
    }
    if type is AnyClass {
      layout.didLoad = { object, context in
        var owner: Owner = Instance.unwrap(object)
        try didLoad(&owner, context)
      }
    }
    layouts.append(layout)
  }

  public func cases<Owner>(of type: Owner.Type, number: @escaping (Owner) -> Int) {
    caseNumber = { number(Instance.unwrap($0)) }
  }

  /// Begins a case, whose associated values follow as properties.
  public func enumCase<Owner>(
    of type: Owner.Type, name: String, formerly: [String], make: @escaping (_Reader) throws -> Owner
  ) {
    layouts.append(
      Layout(type, name: name, formerNames: formerly, inheriting: nil) {
        Instance.wrap(try make($0))
      })
  }

  /// Adds a property. Only a class's `var` has a setter.
  public func property<Owner, Value>(
    _ key: String, formerly: [String], _ traits: Traits, get: @escaping (Owner) -> Value,
    set: ((Owner, Value) -> Void)? = nil
  ) {
    layouts.last?.add(
      TypedField(key: key, formerKeys: formerly, traits: traits, get: get, set: set))
  }

  /// Lets the macro write `try` before a hook that may or may not throw.
  public static func run(_: Void) throws {}

  public func existential(_ type: Any.Type, accepts: @escaping (AnyClass) -> Bool) {
    protocols[ObjectIdentifier(type)] = accepts
  }
}

/// Lets objects and values travel alike: an object as itself, a struct or an enum in a box.
enum Instance {
  private final class Box<Value> {
    let value: Value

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
}
