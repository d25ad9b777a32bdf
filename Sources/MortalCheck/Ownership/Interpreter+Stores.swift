/// Setting properties.
extension Interpreter {
  func store(_ value: Value, as name: Name, in base: Instruction.Base) {
    switch base {
    case .value(let slot), .superclass(let slot): store(value, as: name, in: self[slot])
    case .implicit(let receiver):
      if let owner = implicitOwner(of: name, receiver: receiver) {
        store(value, as: name, in: owner)
      } else if let global = global(name) {
        store(value, in: global, of: Value(), isInferred: false)
      } else {
        noteEscape(value)
      }
    case .inferred, .unknown: store(value, as: name, in: Value())
    }
  }

  func store(_ value: Value, as name: Name, in base: Value) {
    noteOutletUse(.stored, of: value)
    if name == "isActive" {
      let kind = value.constant.map { $0 == .true ? Usage.OutletUse.Kind.putBack : .takenOut }
      noteOutletUse(kind ?? .toggled, of: base)
    }
    if let type = base.type.nominal {
      if base.isMetatype, let property = project.property(name, of: type, isStatic: true) {
        return store(value, in: property, of: Value(), isInferred: false)
      }
      if let (property, isInferred) = storage(name, of: type) {
        if property.owner?.kind == .protocol { noteUnresolvedStore(value, as: name) }
        return store(value, in: property, of: base, isInferred: isInferred)
      }
      if name == "view" { analysis.usage.viewSetters.insert(type) }
    }
    if base.type.nominal == nil || frameworkRow(name, of: base) != nil {
      noteUnresolvedStore(value, as: name)
    }
    guard let row = frameworkRow(name, of: base), let source = base.object,
      let object = coerce(value, to: ValueType(entity: row.type.map(project.external))).object
    else { return noteEscape(value) }
    link(source, to: object, by: step(.frameworkField(name), in: base.type.nominal))
    fields[Field(base: source, name: name)] = value
    hasMutated = true
  }

  private func noteUnresolvedStore(_ value: Value, as name: Name) {
    if value.constant == .nothing {
      noteRelease(Usage.clearing, of: Value(name: name))
    } else {
      analysis.usage.unresolvedStores.insert(name)
    }
  }

  func store(_ value: Value, in property: Property, of base: Value, isInferred: Bool) {
    var target = blank(property)
    let value = coerce(value, to: target.type)
    if property.getter !== function, value.constant == .nothing || isEmptied(target.type, by: value)
    {
      noteRelease(Usage.clearing, of: target)
    }
    if value.constant != .nothing { noteOutletUse(.assigned, of: target) }
    if let setter = property.setter {
      _ = apply(setter, receiver: base, arguments: [(0, value)])
      return noteEscape(value)
    }
    noteHandle(value, storedIn: property)
    guard let object = value.object, !isPlain(target.type) else { return }
    noteConstruction(of: object, storedIn: property)
    guard let source = base.object, property.isStored else { return noteEscape(value) }
    (target.object, target.type) = (object, value.type.isKnown ? value.type : target.type)
    fields[Field(base: source, name: property.name)] = target
    guard property.fact.strength != .weak else { return }
    var step = step(.property(property), in: base.type.nominal)
    step.isInferred = isInferred
    link(source, to: object, by: step, isStrong: property.fact.strength == .strong)
    hasMutated = true
  }

  /// Whether a value takes the place of `nil`: a bare case, an empty closure, a new bag,
  /// or a collection of other things.
  private func isEmptied(_ type: ValueType, by value: Value) -> Bool {
    guard let object = value.object else { return type.nominal?.kind == .enum || type.isCollection }
    guard case .fresh = graph[object].origin else { return false }
    return value.letsGo || value.type.entity?.name == "DisposeBag"
  }
}
