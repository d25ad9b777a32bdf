import MortalGraph

/// Collections, casts and choices.
extension Interpreter {
  /// The field under which a summary's path names an element.
  static let elementField = Name("[]")

  /// Each read gives an object of its own, since two reads need not give the same element.
  func element(of collection: Value) -> Value {
    var element = Value(
      type: collection.type.element, property: collection.property, name: collection.name)
    guard collection.type.isCollection, let base = collection.object, !isPlain(element.type) else {
      return element
    }
    let object = graph.add(.init(.field(Self.elementField, of: base), type: element.type))
    link(base, to: object, by: step(.element), isRead: true)
    element.object = object
    return element
  }

  func insert(_ value: Value, into collection: Value) {
    if value.constant == .nothing { return noteRelease(Usage.clearing, of: collection) }
    noteHandle(value, storedIn: collection.property)
    guard collection.type.isCollection else { return noteEscape(value) }
    let type = value.type.isCollection ? collection.type : collection.type.element
    guard let base = collection.object, let object = coerce(value, to: type).object else { return }
    if let property = collection.property {
      noteConstruction(of: object, storedIn: property)
      noteRelinking(of: property)
    }
    link(base, to: object, by: step(.element))
    hasMutated = true
  }

  func collection(of parts: [Value]) -> Value {
    var type = parts.first?.type ?? ValueType()
    if parts.contains(where: { $0.type.entity !== type.entity }) { type = ValueType() }
    type.isCollection = true
    let collection = fresh(type)
    guard let base = collection.object else { return collection }
    literals[base] = parts
    for object in parts.compactMap(\.object) { link(base, to: object, by: step(.element)) }
    return collection
  }

  func either(_ first: Value, _ second: Value) -> Value {
    var value = merge([first, second])
    value.mayBeNil = [first, second].contains { $0.constant == .nothing || $0.mayBeNil }
    return value
  }

  /// A value that is one of several.
  func merge(_ choices: [Value]) -> Value {
    if choices.count == 1 { return choices[0] }
    let objects = choices.filter { $0.object != nil }
    guard var merged = objects.first ?? choices.first(where: { $0.constant == nil }) else {
      return Value()
    }
    guard objects.contains(where: { $0.object != merged.object }) else { return merged }
    let wrapper = graph.add(.init(.fresh, type: merged.type))
    for object in objects.compactMap(\.object) { link(wrapper, to: object, by: nil) }
    (merged.object, merged.property) = (wrapper, nil)
    return merged
  }

  func cast(_ value: Value, to type: ValueType) -> Value {
    var value = coerce(value, to: type)
    let isLessExact = type.entity.map { value.type.entity?.lineage.contains($0) == true } ?? false
    if !isLessExact || type.isCollection != value.type.isCollection { value.type = type }
    if isPlain(type) || value.isMetatype { return Value(type: type) }
    if value.object == nil, value.constant == nil {
      value.object = fresh(type).object
    } else if let object = value.object, graph[object].type.entity?.kind != .class {
      graph[object].type = value.type
    }
    return value
  }

  /// Finishes a value whose meaning depends on the type that is wanted.
  func coerce(_ value: Value, to type: ValueType) -> Value {
    switch value.meaning {
    case .inferredCall(let waiting):
      guard let entity = type.nominal,
        case .call(let name, let arguments, _) = instruction(waiting)?.operation
      else { return Value() }
      let present = slot
      slot = waiting
      defer { slot = present }
      let metatype = Value(type: ValueType(entity: entity), meaning: .metatype)
      return call(name, file.facts.arguments[arguments.range], on: metatype)
    case .method where type.entity != nil && !type.isFunction: return Value()
    default: break
    }
    guard type.isCollection, let base = value.object, let parts = literals[base] else {
      return value
    }
    for part in parts {
      guard case .inferredCall = part.meaning, let object = coerce(part, to: type.element).object
      else { continue }
      link(base, to: object, by: step(.element))
    }
    return value
  }

  /// The value itself, or the parts of a collection that is written out.
  func parts(of value: Value) -> [Value] { value.object.flatMap { literals[$0] } ?? [value] }

  func noteConstruction(of object: Node, storedIn property: Property) {
    guard let index = graph[object].construction, let type = graph[object].type.entity else {
      return
    }
    analysis.usage.constructions[type]?[index].property = property
  }

  func noteEscape(_ value: Value) {
    noteHandle(value, storedIn: nil)
    if let object = value.object { graph[object].escapes = true }
  }

  /// Notes where the means to stop a timer or the like has gone.
  func noteHandle(_ value: Value, storedIn property: Property?) {
    for index in parts(of: value).compactMap(\.registration).map(Int.init) {
      if let property {
        analysis.registrations[index].handles.append(property)
      } else {
        analysis.registrations[index].handleEscapes = true
      }
    }
  }

  func noteOutletUse(_ kind: Usage.OutletUse.Kind, of value: Value) {
    for part in parts(of: value) {
      guard let outlet = part.property, outlet.fact.traits.contains(.outlet) else { continue }
      analysis.usage.outletUses[outlet, default: []].append(.init(kind: kind, moment: now))
    }
  }
}
