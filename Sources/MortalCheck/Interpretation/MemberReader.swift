import MortalGraph

/// Reads properties, globals and other members, and adds the references that were there already.
struct MemberReader: InterpreterPart {
  let context: FunctionContext

  // MARK: Bare names

  /// `self` or the type around the function, if a bare name in Swift is a member of either.
  func owner(ofBareName name: Name, receiver: Slot?) -> Value? {
    switch names.owner(ofBareName: name, hasSelf: receiver != nil) {
    case .receiver: receiver.map(locals.read)
    case .type(let type): .metatype(ValueType(entity: type))
    case nil: nil
    }
  }

  /// The instance variable that a bare name in Objective-C means. Using it captures its object.
  func instanceVariable(_ name: Name, receiver: Slot?) -> (property: Property, base: Value)? {
    guard let receiver, !frame[receiver].isMetatype,
      let property = frame[receiver].type.nominal?.instanceVariable(name)
    else { return nil }
    return (property, locals.read(receiver))
  }

  func member(_ name: Name, of base: Instruction.Base) -> Value {
    switch base {
    case .value(let slot), .superclass(let slot):
      guard isObjectiveC else { return member(name, of: frame[slot]) }
      // In Objective-C, a dot is just another way to send a message.
      return calls.result(of: Call(name: name), on: base)
    case .inferred, .unknown: return StreamModel.member(name, of: Value())
    case .implicit(let receiver) where isObjectiveC:
      if let (property, base) = instanceVariable(name, receiver: receiver) {
        return noteOutlet(read(property, of: base))
      }
      if let variable = names.staticVariable(name) { return readGlobal(variable) }
      let type = names.type(named: name)
      let isType = name.isCapitalized || type.entity?.kind == .class
      return isType ? .metatype(type, name: name) : Value(name: name)
    case .implicit(let receiver):
      if let owner = owner(ofBareName: name, receiver: receiver) { return member(name, of: owner) }
      if let global = names.global(name) { return readGlobal(global) }
      return name.isCapitalized ? .metatype(names.type(named: name), name: name) : Value(name: name)
    }
  }

  // MARK: Members

  func member(_ name: Name, of base: Value) -> Value {
    if base.isMetatype { return staticMember(name, of: base) }
    if let task = base.registration, Language.taskResults.contains(name) { task.isAwaited = true }
    if let value = property(name, of: base) { return value }
    guard let type = base.type.nominal else { return unknownMember(name, of: base) }
    if let method = names.instanceMethod(name, of: type), let object = base.object {
      return bind(method, to: object)
    }
    if name.isProjection { return projection(name, of: base, type: type) }
    return unknownMember(name, of: base)
  }

  /// Reads a property of an instance, if it is known to have one of this name.
  func property(_ name: Name, of base: Value) -> Value? {
    if base.type.isCollection {
      let name = ObjectiveCNames.frameworkProperties[name] ?? name
      if Language.elements.contains(name) { return builder.element(of: base) }
      return Language.subsets.contains(name) ? base : nil
    }
    guard let type = base.type.nominal else { return nil }
    guard let storage = names.storage(name, of: type) else {
      return frameworkField(name, of: base) ?? container(name, of: base)
    }

    if locals.isInClosure, type.declaration?.fact.traits.contains(.observable) == true {
      locals.updateClosure { $0.observed.append(base) }
    }
    var value = noteOutlet(read(storage.actual, of: base, isInferred: storage.isInferred))
    // What is done through a protocol may be done to the property of any adopter.
    if storage.isInferred { value.property = storage.declared }
    return value
  }

  private func noteOutlet(_ value: Value) -> Value {
    if value.property?.isOutlet == true { context.outlets.noteRead(of: value) }
    return value
  }

  func staticMember(_ name: Name, of base: Value) -> Value {
    guard let type = base.type.nominal else { return Value(name: name) }
    // As in `Screen.self`.
    if name == .receiver { return base }
    if let property = type.property(name, isStatic: true) { return readGlobal(property) }
    if type.kind == .external, Language.sharedInstances.contains(name) {
      return Value(type: base.type, name: name)
    }
    guard name.isCapitalized else { return StreamModel.member(name, of: Value()) }
    return .metatype(names.type(named: name, inside: type), name: name)
  }

  private func unknownMember(_ name: Name, of base: Value) -> Value {
    // SwiftUI clears a property when it is done with a binding to it, such as `$model.sheet`.
    if base.name.isProjection, let model = base.property,
      let bound = analysis.type(of: model).nominal?.property(name)
    {
      context.releases.note(.clear, of: placeholder(for: bound))
      return Value(property: bound, name: base.name)
    }
    return StreamModel.member(name, of: base)
  }

  /// Makes the closure that stands for a method in `button.action = send`.
  private func bind(_ method: Function, to receiver: Node) -> Value {
    context.usage.calls.addUnresolvedCall(named: method.name, in: function)
    let type = ValueType(isFunction: true)
    let closure = builder.graph.addObject(.fresh, type: type)
    builder.link(closure, to: receiver, by: builder.step(.boundMethod(method)))
    return Value(object: closure, type: type, meaning: .method)
  }

  /// Reads `$text`. Its object is that of `text`, since the wrapper can be given a subscription.
  private func projection(_ name: Name, of base: Value, type: TypeEntity) -> Value {
    var value = Value()
    if let wrapped = names.wrappedProperty(name, of: type) {
      value = read(wrapped, of: base, isProjected: true)
      // SwiftUI may clear the state through a binding to the whole of it, as in `$sheet`.
      if wrapped.fact.traits.contains(.state), !isFollowedByMember {
        context.releases.note(.clear, of: value)
      }
    }
    value.type = ValueType()
    value.duration = .endless
    value.name = name
    return value
  }

  private var isFollowedByMember: Bool {
    if case .member(_, of: .value(frame.slot)) = frame.nextOperation { true } else { false }
  }

  // MARK: Properties

  /// The value of a property, with no object yet.
  func placeholder(for property: Property) -> Value {
    let type = analysis.type(of: property)
    let duration = StreamModel.duration(ofPropertyWithType: type)
    return Value(type: type, property: property, name: property.name, duration: duration)
  }

  /// A getter's summary can lead back to its own name, as when it returns what `super` stores.
  private func call(_ getter: Function, on base: Value) -> Value {
    guard !context.openGetters.contains(getter) else { return Value() }
    context.openGetters.append(getter)
    defer { context.openGetters.removeLast() }
    return summaries.apply(getter, to: base)
  }

  /// Reads a global variable or a static property.
  private func readGlobal(_ property: Property) -> Value {
    if let getter = property.computingGetter { return call(getter, on: Value()) }
    var value = placeholder(for: property)
    if !value.type.isPlain { value.object = builder.object(of: property, type: value.type) }
    return value
  }

  private func read(
    _ property: Property, of base: Value, isInferred: Bool = false, isProjected: Bool = false
  ) -> Value {
    if let getter = property.computingGetter, !analysis.isAssociated(property) {
      return call(getter, on: base)
    }
    var value = placeholder(for: property)
    guard let source = base.object, isProjected || !value.type.isPlain else { return value }
    if let known = builder.knownValue(ofField: property.name, of: source) {
      value.object = known.object
      if known.type.entity?.kind == .class || !value.type.isKnown { value.type = known.type }
      return value
    }
    let object = builder.graph.addObject(.field(property.name, of: source), type: value.type)
    value.object = object
    noteExisting(value, in: property, of: base, isInferred: isInferred)
    return value
  }

  private func noteExisting(
    _ value: Value, in property: Property, of base: Value, isInferred: Bool = false
  ) {
    guard let source = base.object, let object = value.object else { return }
    var step = builder.step(.property(property), in: base.type.nominal)
    step.isInferred = isInferred
    var edge: Int?
    if property.strength == .strong, analysis.isStored(property) {
      edge = builder.noteExisting(source, holds: object, by: step)
    } else if property.isOutlet, base.type.nominal?.ownsViews == true,
      value.type.nominal?.inherits(anyOf: FrameworkClasses.hierarchyMembers) == true
    {
      // The outlet is weak, but its view is one of its owner's subviews, or is an item of one.
      step.kind = .viewHierarchy
      step.heldType = value.type.nominal
      step.heldProperty = property
      builder.noteExisting(source, holds: object, by: step)
    }
    builder.remember(value, asField: property.name, of: source, edge: edge)
  }

  /// In a `didSet`, the property has the value that the caller has just stored. That makes it a
  /// parameter, so the caller learns what the observer does with it.
  func bindNewValue(inDidSetOf receiver: Value) {
    guard let property = function.owner?.property(function.name), property.didSet === function
    else { return }
    var value = placeholder(for: property)
    guard !value.type.isPlain else { return }
    value.object = builder.graph.addObject(.root(.parameter(1)), type: value.type)
    noteExisting(value, in: property, of: receiver)
  }

  /// The property wrapper whose static subscript this is, as its enclosing instance has it.
  func wrapper(of instance: Value) -> Value {
    guard let source = instance.object, let wrapper = function.owner else { return Value() }
    if let known = builder.knownValue(ofField: wrapper.name, of: source) { return known }
    let type = ValueType(entity: wrapper)
    let object = builder.graph.addObject(.field(wrapper.name, of: source), type: type)
    builder.noteExisting(
      source, holds: object, by: builder.step(.wrapper, in: instance.type.nominal))
    let value = Value(object: object, type: type)
    builder.remember(value, asField: wrapper.name, of: source)
    return value
  }

  private func frameworkField(_ name: Name, of base: Value) -> Value? {
    guard let field = names.frameworkField(name, of: base.type), let source = base.object else {
      return nil
    }
    if let known = builder.knownValue(ofField: name, of: source) { return known }
    var type = names.type(of: field)
    if name == FrameworkField.hostedView { type.entity = names.hostedView(of: base.type) }

    let object = builder.graph.addObject(.field(name, of: source), type: type)
    let step = builder.step(.frameworkField(name, field), in: base.type.nominal)
    builder.noteExisting(source, holds: object, by: step)
    let value = Value(object: object, type: type, name: name)
    builder.remember(value, asField: name, of: source)
    return value
  }

  /// Reads a weak property such as `navigationController`, whose value keeps the base.
  private func container(_ name: Name, of base: Value) -> Value? {
    guard let row = FrameworkCalls.containers[name], let contained = base.object,
      base.type.nominal?.inherits(anyOf: FrameworkClasses.viewControllers) == true
    else { return nil }
    if let known = builder.knownValue(ofField: name, of: contained) { return known }
    let type = ValueType(entity: project.frameworkType(row.title))
    let object = builder.graph.addObject(.field(name, of: contained), type: type)
    var step = builder.step(.framework(row), in: type.entity)
    step.heldType = base.type.nominal
    builder.noteExisting(object, holds: contained, by: step)
    let value = Value(object: object, type: type, name: name)
    builder.remember(value, asField: name, of: contained)
    return value
  }

  /// Follows one field of a callee's access path.
  func field(_ name: Name, of base: Value) -> Value {
    if name == AccessPath.element { return builder.element(of: base) }
    var value = member(name, of: base)
    value.object = builder.holder(value)
    return value
  }
}
