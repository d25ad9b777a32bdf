import MortalGraph

/// Reading properties.
extension Interpreter {
  func member(_ name: Name, of base: Instruction.Base) -> Value {
    switch base {
    case .value(let slot), .superclass(let slot): return member(name, of: self[slot])
    case .implicit(let receiver):
      if let owner = implicitOwner(of: name, receiver: receiver) { return member(name, of: owner) }
      if let global = global(name) { return read(global) }
      return name.isCapitalized ? metatype(name) : Value(name: name)
    case .inferred, .unknown: return Value(name: name, flow: flow(after: name, of: Value()))
    }
  }

  /// `self` or a type around the function, if a bare name is a member of one.
  func implicitOwner(of name: Name, receiver: Slot?) -> Value? {
    guard let owner = function.owner else { return nil }
    var isStatic = false
    for ancestor in owner.lineage {
      guard let members = ancestor.members[name] else { continue }
      let isInstance =
        members.properties.contains { !$0.isStatic } || members.functions.contains { !$0.isStatic }
      if isInstance, let receiver, !function.isStatic { return read(receiver) }
      isStatic = true
    }
    if isStatic { return Value(type: ValueType(entity: owner), meaning: .metatype) }
    guard let receiver, !function.isStatic, !name.isCapitalized else { return nil }
    let isInherited =
      owner.inherits("NSObject")
      && (FrameworkClasses.fields[name] != nil || FrameworkClasses.inheritedMembers.contains(name)
        || analysis.rowsByCall[name] != nil || Frameworks.releasingCalls.contains(name)
        || FrameworkClasses.dequeuingCalls.contains(name))
    return isInherited || wrapped(name, of: owner) != nil ? read(receiver) : nil
  }

  func metatype(_ name: Name) -> Value {
    let type = project.resolve(TypeReference(name: name), in: function.owner, file: file)
    return Value(type: type, meaning: .metatype, name: name)
  }

  func global(_ name: Name) -> Property? {
    guard let candidates = project.globals(named: name, from: file)?.properties else { return nil }
    return candidates.first { $0.file === file } ?? (candidates.count == 1 ? candidates[0] : nil)
  }

  /// The property whose projection a name such as `$text` is.
  private func wrapped(_ name: Name, of type: TypeEntity) -> Property? {
    guard name.isProjection else { return nil }
    return project.property(
      Name(String(project.spelling(of: name, in: file).dropFirst())), of: type)
  }

  func member(_ name: Name, of base: Value) -> Value {
    if base.isMetatype { return staticMember(name, of: base) }
    if let index = base.registration, name == "value" || name == "result" {
      analysis.registrations[Int(index)].isAwaited = true
    }
    if base.type.isCollection, Language.elements.contains(name) { return element(of: base) }
    if base.type.isCollection, Language.views.contains(name) { return base }
    guard let type = base.type.nominal else { return unknownMember(name, of: base) }
    if let (property, isInferred) = storage(name, of: type) {
      var value = read(property, of: base, isInferred: isInferred)
      if property.fact.traits.contains(.outlet) { noteOutletUse(outletAccess, of: value) }
      // What is done to it is done to that of any adopter.
      if isInferred { value.property = project.property(name, of: type) }
      return value
    }
    if let value = frameworkField(name, of: base) { return value }
    if let method = type.lineage.lazy.compactMap({ $0.members[name]?.functions.first }).first,
      !method.isStatic, let object = base.object
    {
      analysis.usage.unresolvedCalls.insert(name)
      var bound = fresh(ValueType(isFunction: true))
      bound.meaning = .method
      if let source = bound.object { link(source, to: object, by: step(.boundMethod(method))) }
      return bound
    }
    if name.isProjection {
      // `assign(to:)` hands a subscription to the wrapper, so its object is that of the property.
      var value = wrapped(name, of: type).map { read($0, of: base, isProjected: true) } ?? Value()
      (value.type, value.flow, value.name) = (ValueType(), .endless, name)
      return value
    }
    return unknownMember(name, of: base)
  }

  private var outletAccess: Usage.OutletUse.Kind {
    guard case .unwrap(let isChecked) = instruction(slot + 1)?.operation else { return .read }
    return isChecked ? .checked : .chained
  }

  private func unknownMember(_ name: Name, of base: Value) -> Value {
    // Through a binding such as `$model.sheet`, SwiftUI clears the property when it is done.
    if base.name.isProjection, let type = base.property.flatMap({ analysis.type(of: $0).nominal }),
      let bound = project.property(name, of: type)
    {
      noteRelease(Usage.clearing, of: blank(bound))
      return Value(property: bound, name: base.name)
    }
    var value = Value(name: name, flow: flow(after: name, of: base))
    if Streams.operators.contains(name) { value.property = base.property }
    return value
  }

  private func staticMember(_ name: Name, of base: Value) -> Value {
    guard let type = base.type.nominal else { return Value(name: name) }
    if name == .receiver { return base }
    if let property = project.property(name, of: type, isStatic: true) { return read(property) }
    guard name.isCapitalized else { return Value(name: name, flow: flow(after: name, of: Value())) }
    let reference = TypeReference(name: name, qualifier: type.name)
    let nested = type.nested[name].map {
      $0.kind == .alias ? project.expand($0, depth: 0) : .init(entity: $0)
    }
    return Value(
      type: nested ?? project.resolve(reference, in: nil, file: file), meaning: .metatype,
      name: name)
  }

  /// The property behind a name. For a protocol's, that of its adopters, if they all store it alike.
  func storage(_ name: Name, of type: TypeEntity) -> (Property, isInferred: Bool)? {
    guard let property = project.property(name, of: type) else { return nil }
    guard property.owner?.kind == .protocol, property.getter == nil else {
      return (property, false)
    }
    let adopted = project.adopters(of: type, from: file).map { project.property(name, of: $0) }
    guard let first = adopted.first ?? nil,
      adopted.allSatisfy({ $0?.isStored == true && $0?.fact.strength == first.fact.strength })
    else { return (property, false) }
    return (first, true)
  }

  func blank(_ property: Property) -> Value {
    let type = analysis.type(of: property)
    let named = type.entity.map { flow(after: $0.name, of: Value()) } ?? .unknown
    return Value(
      type: type, property: property, name: property.name, flow: named == .unknown ? .stored : named
    )
  }

  /// Reads a global or a static property.
  private func read(_ property: Property) -> Value {
    if property.fact.traits.contains(.computed), let getter = property.getter {
      return apply(getter, receiver: Value(), arguments: [])
    }
    var value = blank(property)
    if !isPlain(value.type) { value.object = object(of: property) }
    return value
  }

  func object(of global: Property) -> Node {
    let object =
      globals[global] ?? graph.add(.init(.root(.global(global)), type: analysis.type(of: global)))
    globals[global] = object
    return object
  }

  private func read(
    _ property: Property, of base: Value, isInferred: Bool = false, isProjected: Bool = false
  ) -> Value {
    if property.fact.traits.contains(.computed), let getter = property.getter {
      return apply(getter, receiver: base, arguments: [])
    }
    var value = blank(property)
    guard let source = base.object, isProjected || !isPlain(value.type) else { return value }
    let field = Field(base: source, name: property.name)
    if let known = fields[field] {
      value.object = known.object
      if known.type.entity?.kind == .class || !value.type.isKnown { value.type = known.type }
      return value
    }
    let object = graph.add(.init(.field(property.name, of: source), type: value.type))
    value.object = object
    fields[field] = value
    var step = step(.property(property), in: base.type.nominal)
    step.isInferred = isInferred
    if property.isStored, property.fact.strength == .strong {
      fieldEdges[field] = graph.edges.count
      link(source, to: object, by: step, isRead: true)
    } else if property.fact.traits.contains(.outlet), isView(value.type.nominal),
      ownsViews(base.type.nominal)
    {
      step.kind = .viewHierarchy
      (step.heldType, step.heldProperty) = (value.type.nominal, property)
      link(source, to: object, by: step, isRead: true)
    }
    return value
  }

  func frameworkRow(_ name: Name, of base: Value) -> FrameworkClasses.Field? {
    guard let row = FrameworkClasses.fields[name], let type = base.type.nominal else { return nil }
    return row.owners.contains(where: type.inherits) ? row : nil
  }

  private func frameworkField(_ name: Name, of base: Value) -> Value? {
    guard let row = frameworkRow(name, of: base), let source = base.object else { return nil }
    if let known = fields[Field(base: source, name: name)] { return known }
    let entity = name == "rootView" ? hostedView(of: base.type) : row.type.map(project.external)
    let object = graph.add(.init(.field(name, of: source), type: ValueType(entity: entity)))
    link(source, to: object, by: step(.frameworkField(name), in: base.type.nominal), isRead: true)
    let value = Value(object: object, type: ValueType(entity: entity), name: name)
    fields[Field(base: source, name: name)] = value
    return value
  }

  /// The `V` of `UIHostingController<V>`, or of a subclass of that.
  private func hostedView(of type: ValueType) -> TypeEntity? {
    type.argument
      ?? type.entity?.lineage.lazy.compactMap { ancestor -> TypeEntity? in
        guard let part = ancestor.declaration,
          let parent = part.file.facts.typeReferences[part.fact.inherited.range].first
        else { return nil }
        return self.project.resolve(parent, in: ancestor, file: part.file).argument
      }.first
  }
}
