/// A place in a file. Both numbers count from 1, and the column is in bytes.
struct Position: Hashable, BitwiseCopyable, Sendable {
  var line: Int32
  var column: Int32
}

/// A run of elements in one of the arrays of a ``FileFacts``.
struct Run: BitwiseCopyable, Sendable {
  private var start: Int32 = 0
  private var end: Int32 = 0

  init() {}
  init(_ range: Range<Int>) { (start, end) = (Int32(range.lowerBound), Int32(range.upperBound)) }

  var range: Range<Int> { Int(start)..<Int(end) }
}

/// How a property, a variable or a capture refers to its object.
enum Strength: BitwiseCopyable, Sendable {
  case strong, weak
  /// `unowned`, `unowned(unsafe)` or `assign`: it neither keeps its object nor becomes `nil`.
  case unowned
}

/// A type as it is written, less its optionality.
struct TypeReference: BitwiseCopyable, Sendable {
  /// For a collection, the name of its elements.
  var name = Name.none
  /// The `A` of `A.B`.
  var qualifier = Name.none
  /// The `B` of `A<B>`.
  var argument = Name.none
  var isCollection = false
  var isFunction = false

  var isKnown: Bool { name != .none || isCollection || isFunction }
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
  /// Its storage is up to a property wrapper or a framework of which nothing is known.
  static let opaque = Traits(rawValue: 1 << 8)
  static let implicitlyUnwrapped = Traits(rawValue: 1 << 9)
  static let constant = Traits(rawValue: 1 << 10)
  /// The program's entry point.
  static let main = Traits(rawValue: 1 << 11)
  /// Objective-C that is strong only under automatic reference counting.
  static let strongByDefault = Traits(rawValue: 1 << 12)

  let rawValue: UInt16
}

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
  /// The type around it, in ``FileFacts/types``.
  var parent: Int32?
  /// The `A` of `extension A.B`.
  var qualifier = Name.none
  /// What `@objc(…)` calls it.
  var runtimeName = Name.none
  /// What it inherits or stands for, in ``FileFacts/typeReferences``.
  var inherited = Run()
  var traits: Traits = []
  var position: Position
}

struct PropertyFact: BitwiseCopyable, Sendable {
  var name: Name
  /// In ``FileFacts/types``. A global has none.
  var owner: Int32?
  var type = TypeReference()
  var strength = Strength.strong
  var traits: Traits = []
  /// What `@objc(…)` calls it.
  var runtimeName = Name.none
  /// Its getter or initial value, in ``FileFacts/functions``.
  var getter: Int32?
  var setter: Int32?
  var position: Position
}

struct FunctionFact: BitwiseCopyable, Sendable {
  enum Kind: BitwiseCopyable {
    case method, initializer, deinitializer, enumCase
    case getter, setter, observer, initialValue, topLevelCode
  }

  var name: Name
  var kind: Kind
  /// In ``FileFacts/types``.
  var owner: Int32?
  var traits: Traits = []
  /// Its selector, if Objective-C source or `@objc(…)` spells that out.
  var selector = Name.none
  /// In ``FileFacts/parameters``.
  var parameters = Run()
  var result = TypeReference()
  /// In ``FileFacts/instructions``.
  var body = Run()
  var position: Position
}

struct ParameterFact: BitwiseCopyable, Sendable {
  var label: Name
  var type = TypeReference()
  var hasDefault = false
  var isVariadic = false
  /// Its default, if that is `true` or `false`.
  var defaultFlag: Bool?
}

/// A `mortal:ignore` comment.
struct Silencer: BitwiseCopyable, Sendable {
  /// The line that it applies to.
  var line: Int32
  /// The rule that it names, or none for any.
  var rule: Name
}
