/// A line and a column. Both count from 1, and the column is in bytes.
struct Position: Hashable, Comparable, BitwiseCopyable, Sendable {
  var line: Int32
  var column: Int32

  static func < (left: Position, right: Position) -> Bool {
    (left.line, left.column) < (right.line, right.column)
  }
}

/// How a property, a variable or a capture refers to its object.
enum Strength: BitwiseCopyable, Sendable {
  case strong
  case weak
  /// `unowned`, `unowned(unsafe)` or `assign`: it neither retains its object nor becomes `nil`.
  case unowned
}

/// A type as the source writes it. `T?` and `T!` are the same as `T`.
struct TypeReference: BitwiseCopyable, Sendable {
  /// The type's name, or for a collection the name of its elements.
  var name = Name.none
  /// The `A` of `A.B`.
  var qualifier = Name.none
  /// The `B` of `A<B>`.
  var argument = Name.none
  var isCollection = false
  var isFunction = false
  /// For a function type, whether its result is `Void`.
  var returnsNothing = false
  /// For a function type, whether it is `async`.
  var isAsync = false

  var isKnown: Bool { name != .none || isCollection || isFunction }

  /// A collection whose elements have this type.
  var collection: TypeReference {
    var collection = self
    collection.isCollection = true
    return collection
  }
}

/// What a declaration's modifiers and attributes say.
struct Traits: OptionSet, BitwiseCopyable, Sendable {
  static let `static` = Traits(rawValue: 1 << 0)
  static let `private` = Traits(rawValue: 1 << 1)
  static let `public` = Traits(rawValue: 1 << 2)
  static let override = Traits(rawValue: 1 << 3)
  /// Objective-C can see it. On a type, Objective-C can see all its members.
  static let exposed = Traits(rawValue: 1 << 4)
  static let outlet = Traits(rawValue: 1 << 5)
  static let lazy = Traits(rawValue: 1 << 6)
  static let computed = Traits(rawValue: 1 << 7)
  /// An unknown property wrapper or a framework decides how it is stored.
  static let opaque = Traits(rawValue: 1 << 8)
  static let implicitlyUnwrapped = Traits(rawValue: 1 << 9)
  static let constant = Traits(rawValue: 1 << 10)
  /// The program's entry point.
  static let main = Traits(rawValue: 1 << 11)
  /// An Objective-C property with no ownership attribute, which is strong only under ARC.
  static let strongByDefault = Traits(rawValue: 1 << 12)
  /// A class with `@Observable`.
  static let observable = Traits(rawValue: 1 << 13)
  /// SwiftUI's `@State`: every copy of the struct shares the value through one box.
  static let state = Traits(rawValue: 1 << 14)
  /// A method that throws, is `async`, or has an `inout` or variadic parameter.
  static let needsSpecialCall = Traits(rawValue: 1 << 15)
  /// An Objective-C instance variable, as opposed to an `@property`.
  static let instanceVariable = Traits(rawValue: 1 << 16)
  static let readOnly = Traits(rawValue: 1 << 17)
  /// An `@synthesize`. Its name is the instance variable's, and its runtime name the property's.
  static let synthesized = Traits(rawValue: 1 << 18)
  /// An `@dynamic`, which says that the compiler makes no storage for the property of this name.
  static let dynamic = Traits(rawValue: 1 << 19)
  /// An `IBAction`, which a nib may call.
  static let action = Traits(rawValue: 1 << 20)

  let rawValue: UInt32
}

/// The declaration of a type, or an extension.
struct TypeFact: BitwiseCopyable, Sendable {
  enum Kind: BitwiseCopyable {
    /// A class or an actor.
    case `class`
    case `struct`, `enum`, `protocol`, `extension`, alias
    /// A type that the project uses and does not declare.
    case external
  }

  var name: Name
  var kind: Kind
  /// The type that it is nested in, as an index in ``FileFacts/types``.
  var parent: Int32?
  /// The `A` of `extension A.B`.
  var qualifier = Name.none
  /// The name in `@objc(…)`.
  var runtimeName = Name.none
  /// What it inherits, or what an alias stands for, in ``FileFacts/typeReferences``.
  var inherited = IndexRange()
  var traits: Traits = []
  var position: Position
}

/// A property, an instance variable or a global variable.
struct PropertyFact: BitwiseCopyable, Sendable {
  var name: Name
  /// An index in ``FileFacts/types``, or `nil` for a global.
  var owner: Int32?
  var type = TypeReference()
  var strength = Strength.strong
  var traits: Traits = []
  /// The name in `@objc(…)`.
  var runtimeName = Name.none
  /// Its getter or its initial value, as an index in ``FileFacts/functions``.
  var getter: Int32?
  /// An index in ``FileFacts/functions``.
  var setter: Int32?
  /// Its `willSet` and `didSet`, as indices in ``FileFacts/functions``.
  var willSet: Int32?
  var didSet: Int32?
  /// Its property wrapper, if it has just one and that is not a known one.
  var wrapper = Name.none
  var position: Position
}

/// Anything that can be called or that has a body.
struct FunctionFact: BitwiseCopyable, Sendable {
  enum Kind: BitwiseCopyable {
    case method, initializer, deinitializer, enumCase
    case getter, setter, willSet, initialValue, topLevelCode
    /// Its first parameter is the old value. It has the new value as a second, unnamed parameter.
    case didSet

    /// Whether it is a member in its own right, and not a part of a property or of the file.
    var isMember: Bool {
      switch self {
      case .method, .initializer, .deinitializer, .enumCase: true
      case .getter, .setter, .willSet, .didSet, .initialValue, .topLevelCode: false
      }
    }
  }

  var name: Name
  var kind: Kind
  /// An index in ``FileFacts/types``, or `nil` for a global.
  var owner: Int32?
  var traits: Traits = []
  /// Its selector, if Objective-C source or `@objc(…)` spells it out.
  var selector = Name.none
  /// Indices in ``FileFacts/parameters``.
  var parameters = IndexRange()
  var result = TypeReference()
  /// Indices in ``FileFacts/instructions``.
  var body = IndexRange()
  var position: Position
}

struct ParameterFact: BitwiseCopyable, Sendable {
  var label: Name
  var type = TypeReference()
  var hasDefault = false
  var isVariadic = false
  /// Its default value, if that is `true` or `false`.
  var defaultFlag: Bool?
  /// The type of which its default value is a new instance, as in `store: Storage = Store()`.
  var defaultType = Name.none
}

/// One rule of a `mortal:ignore` comment.
struct IgnoreComment: BitwiseCopyable, Sendable {
  /// The line that the comment applies to.
  var line: Int32
  /// The rule's name, or ``Name/none`` for every rule.
  var rule: Name
}
