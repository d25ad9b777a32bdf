/// What is known about the type of a value.
struct ValueType {
  /// The type, or for a collection the type of its elements.
  var entity: TypeEntity?
  /// The `B` of `A<B>`.
  var argument: TypeEntity?
  var isCollection = false
  var isFunction = false
  /// For a function, whether its result is known to be `Void`.
  var returnsNothing = false

  var isKnown: Bool { entity != nil || isCollection || isFunction }

  /// The type in which to look for members.
  var nominal: TypeEntity? { isCollection ? nil : entity }

  /// The type of a collection's elements. It is unknown for anything else.
  var element: ValueType {
    guard isCollection else { return ValueType() }
    var element = self
    element.isCollection = false
    return element
  }

  /// Whether a value of this type cannot hold an object of the project, as `String` cannot.
  var isPlain: Bool { entity?.isPlainValue == true }
}
