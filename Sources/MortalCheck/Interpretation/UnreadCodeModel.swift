import MortalGraph

/// Adds to a function's graph what a call probably retains, if no source and no table tells.
///
/// ``UnreadCode`` has the naming conventions that the guesses go by.
struct UnreadCodeModel {
  let project: Project
  let builder: GraphBuilder
  let locals: Locals

  /// Guesses which arguments an initialiser keeps in its new object.
  func initialize(_ instance: Value, by call: Call) {
    for argument in call.arguments {
      let value = argument.value
      guard value.type.isFunction || isPart(argument) else { continue }
      let isBareClosure = argument.label == .none && value.type.isFunction
      let kept = isBareClosure ? keptParts(of: value, by: call.name) : [value]
      builder.retain(kept, in: instance, by: .framework(UnreadCode.initializer))
    }
  }

  /// What an instance of a type keeps of a closure that its initialiser takes without a label.
  private func keptParts(of closure: Value, by type: Name) -> [Value] {
    let name = project.spelling(of: type)
    if UnreadCode.storesTrailingClosure(type: name) { return [closure] }
    guard UnreadCode.isSetUpByClosure(type: name) else { return [] }
    // As in `SwitchRow { $0.onChange { … } }`, where only the inner closure stays.
    let inner = closure.object.flatMap(locals.finishedClosure)?.innerClosures ?? []
    return inner.map { Value(object: $0) }
  }

  /// Guesses which arguments a method keeps. Returns its result, if that may be their holder.
  func result(of call: Call, on base: Value) -> Node? {
    let arguments = call.arguments.filter(mayBeKept).map(\.value)
    guard !arguments.isEmpty, base.duration != .finite, !base.type.isCollection else { return nil }
    let method = project.spelling(of: call.name)
    let objects = arguments.filter { !$0.type.isFunction }
    if UnreadCode.storesObject(method: method) { add(objects, to: base) }

    let closures = arguments.filter(\.type.isFunction)
    let isSetter = call.arguments.count == 1 && UnreadCode.isSetter(method: method)
    if !closures.isEmpty, isSetter || UnreadCode.storesClosure(method: method) {
      builder.retain(closures, in: base, by: .framework(UnreadCode.registration))
      return newHolder(of: closures, by: UnreadCode.registration)
    }
    if isFactory(base) { return newHolder(of: arguments, by: UnreadCode.initializer) }
    guard !closures.isEmpty, let property = builder.frame.propertyStoringResult,
      UnreadCode.holdsToken(property: project.spelling(of: property))
    else { return nil }
    return newHolder(of: closures, by: UnreadCode.registration)
  }

  /// Makes an object of an unread class hold the new objects that are added to it.
  func add(_ values: [Value], to holder: Value) {
    builder.retain(
      values.filter(builder.isNewHolder), in: holder, by: .framework(UnreadCode.addition))
  }

  private func mayBeKept(_ argument: Call.Operand) -> Bool {
    if argument.value.type.isFunction { return !UnreadCode.oneShotLabels.contains(argument.label) }
    return isPart(argument)
  }

  private func isPart(_ argument: Call.Operand) -> Bool {
    builder.isNewHolder(argument.value) && !UnreadCode.weakLabels.contains(argument.label)
  }

  /// Whether a call on this receiver most likely makes an object from its arguments.
  private func isFactory(_ base: Value) -> Bool {
    guard base.isMetatype, let type = base.type.nominal else { return false }
    return type.kind == .external && !type.isPlainValue && !UnreadCode.runners.contains(type.name)
  }

  private func newHolder(of values: [Value], by row: FrameworkRow) -> Node? {
    let holder = builder.fresh()
    builder.retain(values, in: holder, by: .framework(row))
    return holder.object
  }
}
