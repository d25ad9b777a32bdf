import MortalGraph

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
    if value.constant != .nothing { noteOutletUse(.assigned, of: target) }
    if isInferred, let type = base.type.nominal {
      target.property = project.property(property.name, of: type)
    }
    if property.getter !== function, value.constant == .nothing || isEmptied(target, by: value) {
      noteRelease(Usage.clearing, of: target)
    } else if value.mayBeNil, property.getter !== function {
      // It is as if each choice were stored by a branch of its own.
      var moment = now
      moment.stretch = -1
      noteRelease(Usage.clearing, of: target, at: moment)
    } else if !isPlain(target.type) {
      noteReplacing(property, of: base, with: value)
      noteSetting(target.property ?? property, to: value)
    }
    if let setter = property.setter {
      _ = apply(setter, receiver: base, arguments: [(0, value)])
      return noteEscape(value)
    }
    noteHandle(value, storedIn: target.property)
    noteRelinking(of: property)
    if let source = base.object { cutOldLink(Field(base: source, name: property.name)) }
    guard let object = value.object, !isPlain(target.type) else { return }
    noteConstruction(of: object, storedIn: property)
    guard let source = base.object, property.isStored else { return noteEscape(value) }
    let field = Field(base: source, name: property.name)
    (target.object, target.type) = (object, value.type.isKnown ? value.type : target.type)
    fields[field] = target
    guard property.fact.strength != .weak else { return }
    var step = step(.property(property), in: base.type.nominal)
    step.isInferred = isInferred
    fieldEdges[field] = graph.edges.count
    link(source, to: object, by: step, isStrong: property.fact.strength == .strong)
    hasMutated = true
  }

  /// A property lets go of what it had, if this store is sure to follow the link to that.
  private func cutOldLink(_ field: Field) {
    guard let old = fieldEdges[field], instruction(graph.edges[old].slot)?.stretch == now.stretch
    else { return }
    graph.cut(edge: old)
    (fieldEdges[field], fields[field]) = (nil, nil)
  }

  /// In a list or a tree two names may mean one node, so a change to one link casts doubt on all.
  func noteRelinking(of property: Property) {
    guard let owner = property.owner, function.fact.kind != .initializer,
      function.fact.kind != .initialValue, function.name != property.name,
      analysis.type(of: property).entity?.isRelated(to: owner) == true
    else { return }
    summary.relinked.insert(property)
  }

  /// Whether a value takes the place of `nil`: a bare case, an empty closure, a new bag,
  /// or a collection of other things.
  private func isEmptied(_ target: Value, by value: Value) -> Bool {
    let type = target.type
    guard let object = value.object else { return type.nominal?.kind == .enum || type.isCollection }
    guard case .fresh = graph[object].origin else { return false }
    return value.letsGo || value.type.entity?.name == "DisposeBag"
      || type.isCollection && isRemainder(object, of: target.name)
  }

  /// Whether a collection is a copy of a property's, to which nothing has been added.
  private func isRemainder(_ collection: Node, of property: Name) -> Bool {
    var (isCopy, hasGrown) = (false, false)
    func isMade(_ edge: OwnershipGraph.Edge) -> Bool { !edge.isRead }
    graph.search(from: collection, following: isMade) { node, edges in
      hasGrown = hasGrown || edges().last?.steps.isEmpty == false
      guard case .field(property, _) = graph[node].origin else { return !hasGrown }
      isCopy = true
      return false
    }
    return isCopy && !hasGrown
  }
}
