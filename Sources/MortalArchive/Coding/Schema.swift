/// Collects what the macro says about a type. Only code that the macro writes may use it.
public final class _Schema {
  public struct Traits: OptionSet, Sendable {
    public static let hasDefault = Traits(rawValue: 1)
    public static let isWeak = Traits(rawValue: 2)
    public static let isUnowned = Traits(rawValue: 4)
    /// The property is `unowned(unsafe)`.
    public static let isUnmanaged = Traits(rawValue: 8)
    /// The property is a `let` with a literal value, which is written and never read.
    public static let isConstant = Traits(rawValue: 16)
    /// The property has an `@ArchiveKey`.
    public static let isMarked = Traits(rawValue: 32)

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
    didLoad: @escaping (inout Owner, () -> LoadContext) throws -> Void,
    didLoadAll: @escaping (inout Owner, () -> LoadContext) throws -> Void
  ) {
    let layout = Layout(
      type, kind: type is AnyClass ? .object : .structure, name: name, formerNames: formerly,
      inheriting: layouts.popLast()
    ) { Instance.wrap(try make($0)) }
    layout.didLoad = { instance, context in
      try Instance.modify(instance) { try didLoad(&$0, context) }
    }
    layout.didLoadAll = { instance, context in
      try Instance.modify(instance) { try didLoadAll(&$0, context) }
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
    let layout = Layout(type, kind: .enumCase, name: name, formerNames: formerly) {
      Instance.wrap(try make($0))
    }
    layouts.append(layout)
  }

  /// Adds a property or an associated value. Only a `var` has a setter.
  public func property<Owner, Value>(
    _ name: String, key: String, formerly: [String], _ traits: Traits,
    get: @escaping (Owner) -> Value, set: ((inout Owner, Value) -> Void)? = nil
  ) {
    layouts.last?.add(
      TypedField(name: name, key: key, formerKeys: formerly, traits: traits, get: get, set: set))
  }

  /// Names keys that the type or the case drops on purpose.
  public func retire(_ keys: [String]) { layouts.last?.retiredKeys.formUnion(keys) }

  /// Makes the class or the case stand in for those that the program does not know.
  public func markAsFallback() { layouts.last?.isFallback = true }

  public func boxNumbers() { layouts.last?.boxesNumbers = true }

  /// Lets the macro write `try` before a hook that may or may not throw.
  public static func run(_: Void) throws {}

  public func existential(_ type: Any.Type, accepts: @escaping (AnyClass) -> Bool) {
    protocols[ObjectIdentifier(type)] = accepts
  }
}
