import MortalGraph

/// Stores values in properties and collections, and adds the references that this makes.
struct MemberWriter: InterpreterPart {
  /// How a store reaches a property.
  private enum Access {
    /// Through its setter and its observers.
    case accessors
    /// Straight to its storage, as through an instance variable.
    case direct
    /// As a struct's memberwise initialiser does, which replaces nothing.
    case initialization
  }

  let context: FunctionContext

  // MARK: Finding the property

  func store(_ value: Value, as name: Name, in base: Instruction.Base) {
    switch base {
    case .value(let slot), .superclass(let slot): store(value, as: name, in: frame[slot])
    case .inferred, .unknown: store(value, as: name, in: Value())
    case .implicit(let receiver) where isObjectiveC:
      if let (property, base) = reader.instanceVariable(name, receiver: receiver) {
        context.outlets.noteStore(of: value, as: name, in: base)
        store(value, in: property, of: base, access: .direct)
      } else if let variable = names.staticVariable(name) {
        store(value, in: variable, of: Value(), access: .direct)
      } else {
        store(value, as: name, in: Value())
      }
    case .implicit(let receiver):
      if let owner = reader.owner(ofBareName: name, receiver: receiver) {
        store(value, as: name, in: owner)
      } else if let global = names.global(name) {
        store(value, in: global, of: Value())
      } else {
        builder.noteEscape(of: value)
      }
    }
  }

  private func store(_ value: Value, as name: Name, in base: Value) {
    context.outlets.noteStore(of: value, as: name, in: base)
    guard let type = base.type.nominal else {
      noteUnresolvedStore(of: value, as: name)
      return store(value, inFrameworkField: name, of: base)
    }
    if base.isMetatype, let property = type.property(name, isStatic: true) {
      return store(value, in: property, of: Value())
    }
    if let storage = names.storage(name, of: type) {
      if storage.actual.owner?.kind == .protocol { noteUnresolvedStore(of: value, as: name) }
      let requirement = storage.isInferred ? storage.declared : nil
      return store(value, in: storage.actual, of: base, through: requirement)
    }
    if isObjectiveC, calls.callSetter(of: name, on: base, with: value) { return }
    context.outlets.noteInheritedStore(to: name, of: type)
    store(value, inFrameworkField: name, of: base)
  }

  private func handOver(_ value: Value) {
    context.work.noteHandOver(of: value)
    builder.noteEscape(of: value)
  }

  private func noteUnresolvedStore(of value: Value, as name: Name) {
    if value.isNothing {
      context.releases.note(.clear, of: Value(name: name))
    } else {
      context.outlets.noteUnresolvedStore(to: name)
    }
  }

  private func store(_ value: Value, inFrameworkField name: Name, of base: Value) {
    let listed = names.frameworkField(name, of: base.type)
    if listed == nil { handOver(value) }
    if value.isNothing { return context.releases.noteClearing(ofFrameworkField: name) }
    guard let field = listed ?? unlistedField(name, holding: value) else { return }
    guard let source = builder.holder(base),
      let object = converter.coerce(value, to: names.type(of: field)).object
    else { return builder.noteEscape(of: value) }
    let step = builder.step(.frameworkField(name, field), in: base.type.nominal)
    builder.mutate(source, toHold: object, by: step)
    builder.remember(value, asField: name, of: source)
  }

  /// A closure cannot be weak, and a new object would die at once in a weak property.
  private func unlistedField(_ name: Name, holding value: Value) -> FrameworkField? {
    if value.type.isFunction { return .unlistedClosure }
    return builder.isNewHolder(value) && !UnreadCode.backReferences.contains(name) ? .unlisted : nil
  }

  // MARK: Storing

  func initialize(_ property: Property, of instance: Value, to value: Value) {
    store(value, in: property, of: instance, access: .initialization)
  }

  func storeInitialValue(_ value: Value, ofType type: ValueType) {
    guard value.object != nil, let property = project.property(initializedBy: function) else {
      return
    }
    analysis.inferType(of: property, as: type)
    let owner = Value(object: builder.receiver, type: ValueType(entity: function.owner))
    store(value, in: property, of: owner, access: .direct)
  }

  /// - Parameter requirement: The protocol's property that the code names, if `property` is an
  ///   adopter's.
  private func store(
    _ value: Value, in property: Property, of base: Value, access: Access = .accessors,
    through requirement: Property? = nil
  ) {
    var target = reader.placeholder(for: property)
    let value = converter.coerce(value, to: target.type)
    if !value.isNothing { context.outlets.note(.assigned, of: target) }
    if let requirement { target.property = requirement }
    if access != .initialization {
      context.releases.noteStore(of: value, in: property, as: target, of: base)
    }
    if access == .accessors, let setter = property.setter, setter !== function,
      !analysis.isAssociated(property)
    {
      summaries.apply(setter, to: base, arguments: [BoundArgument(parameter: 0, value: value)])
      // An Objective-C setter does its own storing, so the property still has the handle.
      if property.isStored { builder.noteHandles(in: value, storedIn: property) }
      return builder.noteEscape(of: value)
    }

    builder.noteHandles(in: value, storedIn: target.property)
    noteRelinking(of: property)
    if let source = base.object { builder.overwriteField(property.name, of: source) }
    guard let object = value.object, !target.type.isPlain else { return }
    builder.graph[object].construction?.property = property
    guard let source = base.object, analysis.isStored(property) else {
      // The adopters of the protocol are not known, or do not all store the property alike.
      if property.owner?.kind == .protocol, value.type.isFunction {
        builder.retain([value], in: base, by: .frameworkField(property.name, .unlistedClosure))
      }
      return builder.noteEscape(of: value)
    }

    var edge: Int?
    if property.strength != .weak {
      var step = builder.step(.property(property), in: base.type.nominal)
      step.isInferred = requirement != nil
      edge = builder.mutate(
        source, toHold: object, by: step, isStrong: property.strength == .strong)
    }
    target.object = object
    if value.type.isKnown, !value.type.isCollection || value.type.entity != nil {
      target.type = value.type
    }
    builder.remember(target, asField: property.name, of: source, edge: edge)
    if access == .accessors { runObservers(of: property, of: base, given: value) }
  }

  /// An object's initialiser and a property's own observers run none.
  private func runObservers(of property: Property, of base: Value, given value: Value) {
    let isOwnCode = function.kind == .initializer || function.name == property.name
    if isOwnCode, builder.isReceiver(base) { return }
    if let willSet = property.willSet {
      summaries.applyEffects(
        of: willSet, to: base, given: BoundArgument(parameter: 0, value: value))
    }
    if let didSet = property.didSet {
      summaries.applyEffects(of: didSet, to: base, given: BoundArgument(parameter: 1, value: value))
    }
  }

  // MARK: Collections

  func insert(_ value: Value, into collection: Value, isKeyed: Bool) {
    // As in `handlers[key] = nil`.
    if value.isNothing { return context.releases.note(.call(Language.remove), of: collection) }
    builder.noteHandles(in: value, storedIn: collection.property)
    guard collection.type.isCollection else {
      builder.noteEscape(of: value)
      guard let setter = collection.type.nominal?.subscriptSetter else {
        // As in `disposables += subscription`.
        if collection.type.nominal?.kind == .external {
          context.frameworks.guesses.add([value], to: collection)
        }
        return
      }
      // The new value comes after the subscript's own parameters.
      let argument = BoundArgument(parameter: setter.parameters.count - 1, value: value)
      summaries.apply(setter, to: collection, arguments: [argument])
      return
    }

    context.work.noteInsertion(into: collection)
    let type = value.type.isCollection ? collection.type : collection.type.element
    guard let source = collection.object, let object = converter.coerce(value, to: type).object
    else { return }
    if let property = collection.property {
      builder.graph[object].construction?.property = property
      noteRelinking(of: property)
    }
    builder.separateCopies(of: collection)
    var step = builder.step(.element)
    step.isKeyed = isKeyed
    builder.mutate(source, toHold: object, by: step)
  }

  // MARK: Lists and trees

  /// Notes a change to a property that links the nodes of a list or a tree, such as `next`.
  private func noteRelinking(of property: Property) {
    let isSetUp = function.kind == .initializer || function.kind == .initialValue
    let isOwnAccessor = function.name == property.name || property.setter === function
    guard !isSetUp, !isOwnAccessor, let owner = property.owner,
      analysis.type(of: property).entity?.isRelated(to: owner) == true
    else { return }
    context.relinked.insert(property)
  }

  /// Forgets what was read from the links that have been changed.
  ///
  /// Two names may mean the same node. After `a.next = b`, the value of `c.next` may be stale.
  func cutRelinkedEdges() {
    guard !context.relinked.isEmpty else { return }
    // A collection of links stays in place, and only its old elements are in doubt.
    var collections: Set<Node> = []
    for (index, edge) in builder.graph.edges.enumerated() where edge.isRead {
      if let link = edge.steps.first?.property, context.relinked.contains(link) {
        if analysis.type(of: link).isCollection {
          collections.insert(edge.target)
        } else {
          builder.graph.cut(edge: index)
        }
      } else if collections.contains(edge.source) {
        builder.graph.cut(edge: index)
      }
    }
  }
}
