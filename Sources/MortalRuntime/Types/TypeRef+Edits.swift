import MortalSystem

/// What a variable of a type allows its author to do.
extension TypeRef {
  private static let collections: Set = [
    "Array", "ContiguousArray", "ArraySlice", "Dictionary", "Set",
  ]

  var unwrapped: TypeRef { isOptional ? arguments.first ?? self : self }

  /// False if a value of it need not be an object, so that `weak` does not compile.
  package var canBeWeak: Bool {
    switch unwrapped.form {
    case .parameter, .member, .expansion, .pack: false
    case .existential(let shape):
      shape.container == .object || shape.container == .opaque && shape.witnessTables > 0
    default: true
    }
  }

  var isCollection: Bool {
    declaration.map { $0.isToolchain && Self.collections.contains($0.simpleName) } == true
  }

  var hasEmptyValue: Bool {
    if case .function = form { return true }
    return isOptional || isCollection || isUnknown
  }
}
