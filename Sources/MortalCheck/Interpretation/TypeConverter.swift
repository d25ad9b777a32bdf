/// Gives a value the type that its place in the code asks for.
struct TypeConverter: InterpreterPart {
  let context: FunctionContext

  func cast(_ value: Value, to type: ValueType) -> Value {
    var value = coerce(value, to: type)
    // After `let screen: UIViewController = Screen()`, the value is still known to be a `Screen`.
    let isUpcast = type.entity.map { value.type.entity?.lineage.contains($0) == true } ?? false
    // `NSArray *` says nothing about the elements.
    let isVaguer = type.isCollection && type.entity == nil && !type.isFunction
    if !(isUpcast || isVaguer) || type.isCollection != value.type.isCollection { value.type = type }
    if type.isPlain || value.isMetatype { return Value(type: type) }

    if let object = value.object {
      let hasKnownClass = builder.graph[object].type.entity?.kind == .class
      if !hasKnownClass { builder.graph[object].type = value.type }
    } else if value.constant == nil {
      value.object = builder.fresh(type).object
    }
    return value
  }

  /// Finishes a value whose meaning depends on the type that is wanted, such as `.init(…)`.
  func coerce(_ value: Value, to type: ValueType) -> Value {
    switch value.meaning {
    case .inferredCall(let slot):
      guard let entity = type.nominal,
        case .call(let name, let arguments, _) = frame.instruction(at: slot)?.operation
      else { return Value() }
      return frame.resume(slot) {
        calls.result(of: frame.call(name, arguments), on: .metatype(ValueType(entity: entity)))
      }
    case .method where type.entity != nil && !type.isFunction:
      // The name was that of an inherited property, which a method happens to share.
      return Value()
    default:
      if let stream = context.frameworks.stream(value, as: type) { return stream }
      if type.isCollection { coerceParts(of: value, to: type.element) }
      return value
    }
  }

  func coerce(_ argument: BoundArgument, of callee: Function) -> Value {
    let type = project.resolve(callee.parameter(argument.parameter).type, in: callee)
    return coerce(argument.value, to: type)
  }

  /// Finishes the parts of a literal such as `[.init(…), .init(…)]`.
  private func coerceParts(of literal: Value, to type: ValueType) {
    guard let collection = literal.object, let parts = builder.literalParts(of: literal) else {
      return
    }
    for part in parts {
      guard case .inferredCall = part.meaning, let object = coerce(part, to: type).object else {
        continue
      }
      builder.link(collection, to: object, by: builder.step(.element))
    }
  }
}
