import MortalGraph

/// What is known about the result of an instruction.
struct Value {
  enum Meaning {
    case instance
    case metatype
    case constant(Instruction.Constant)
    case text(Name)
    /// The `Bool` parameter at this index.
    case flag(Int)
    /// A call such as `.init(…)`, which waits in this slot until its type is known.
    case inferredCall(Slot)
    /// A method that is used as a closure, unless it turns out that no function is wanted.
    case method
  }

  /// A property that neither the project nor a table declares.
  struct UnreadField {
    let base: Node
    let name: Name
  }

  /// Its node in the function's graph. A value that can hold no object has none.
  var object: Node?
  /// For a value with no node, the field through which it was reached.
  ///
  /// Both `button.rx` and `button.rx.tap` have the field `rx` of `button`. Most such values never
  /// come to hold anything, so they get a node only when they do.
  var unreadField: UnreadField?
  var type = ValueType()
  var meaning = Meaning.instance
  /// The property that it was read from, or that holds the collection that it was read from.
  var property: Property?
  /// The name of that property, or of its variable.
  var name = Name.none
  /// How long it goes on, if it is a stream.
  var duration = StreamDuration.unknown
  /// Whether its type is a protocol, which is taken for its only adopter.
  var isInferred = false
  /// Whether storing it releases the old value as `nil` would. That is so for an empty closure, and
  /// for what `filter` has left of a collection.
  var replacesLikeNil = false
  /// Whether it is one of two values, of which the other is `nil`.
  var mayBeNil = false
  /// For a stream, the number under which the closures of its operators are kept.
  var pipeline: Int32?
  /// The timer, observer or task of which it is the handle.
  var registration: Registration?

  var isMetatype: Bool {
    if case .metatype = meaning { true } else { false }
  }

  var constant: Instruction.Constant? {
    if case .constant(let constant) = meaning { constant } else { nil }
  }

  /// Whether it is `nil` or an empty collection.
  var isNothing: Bool { constant == .nothing }

  /// What tells it from other keys: its text, or else the name of the constant that it came from.
  var key: Name? {
    if case .text(let text) = meaning { return text }
    return property?.fact.traits.contains(.constant) == true ? property?.name : nil
  }

  /// The ``unreadField`` of one of its members.
  func unreadField(named name: Name) -> UnreadField? {
    guard !UnreadCode.backReferences.contains(name) else { return nil }
    return object.map { UnreadField(base: $0, name: name) } ?? unreadField
  }

  static func metatype(_ type: ValueType, name: Name = .none) -> Value {
    Value(type: type, meaning: .metatype, name: name)
  }
}

/// How long a publisher or an asynchronous sequence goes on.
enum StreamDuration {
  case unknown
  /// It is stored in a property or passed in, and so is most likely meant to last.
  case stored
  case endless
  case finite
}

/// A call whose arguments have been evaluated.
struct Call {
  struct Operand: TypedArgument {
    var label = Name.none
    var isTrailing = false
    var isSynchronousClosure = false
    let value: Value

    /// A metatype's `type` is that of its instances, which must not decide between overloads.
    var type: ValueType { value.isMetatype ? ValueType() : value.type }
  }

  var name: Name
  var arguments: [Operand] = []

  /// The first argument, or an unknown value if there is none.
  var firstValue: Value { arguments.first?.value ?? Value() }

  func value(labelled label: Name) -> Value? { arguments.first { $0.label == label }?.value }
}

/// An argument, with the index of the parameter that takes it.
struct BoundArgument {
  let parameter: Int
  var value: Value
}
