import MortalGraph

/// Runs one function on symbolic values, and builds its ownership graph.
///
/// Every branch and every closure is run once, in the order in which it is written. A call of one
/// of the project's functions applies that function's ``Summary``.
///
/// The resolvers say what a name means. The trackers are told what happens, and add no edges.
final class Interpreter {
  private let function: Function
  private let analysis: Analysis
  private let project: Project
  private let usage: Usage

  private let frame: Frame
  private let builder: GraphBuilder
  private let locals: Locals
  private let frameworks: FrameworkModel
  private let names: NameResolver
  private let calls: CallResolver
  private let releases: ReleaseTracker
  private let outlets: OutletTracker

  private let declaredResultType: ValueType
  /// The values of the function's `return` statements.
  private var results: [Value] = []
  /// The links of a list or a tree that the function or its callees change.
  private var relinked: Set<Property> = []

  init(_ function: Function, resultType: ValueType, analysis: Analysis, usage: Usage) {
    self.function = function
    self.analysis = analysis
    self.usage = usage
    declaredResultType = resultType
    project = analysis.project
    frame = Frame(function)
    builder = GraphBuilder(frame)
    locals = Locals(builder: builder)
    names = NameResolver(project: project, frameworks: analysis.frameworks, function: function)
    calls = CallResolver(project: project, frameworks: analysis.frameworks, callGraph: usage.calls)
    frameworks = FrameworkModel(
      resolver: calls, builder: builder, locals: locals, streams: StreamModel())
    releases = ReleaseTracker(log: usage.releases, project: project, builder: builder)
    outlets = OutletTracker(log: usage.outlets, builder: builder)
  }

  func run() -> (graph: FunctionGraph, summary: Summary) {
    frame.run(evaluate)
    let result = builder.merge(results)
    var resultType = declaredResultType
    if function.kind == .initialValue {
      if !resultType.isKnown, !result.isMetatype { resultType = result.type }
      storeInitialValue(result, ofType: resultType)
    }
    cutRelinkedEdges()

    let graph = FunctionGraph(builtBy: builder, result: result.object)
    let summary = Summary(
      effects: graph.effects(), resultType: resultType, resultDuration: result.duration,
      resultPath: graph.resultPath, loop: locals.functionLoop,
      releaseEffects: releases.effects, relinked: relinked)
    return (graph, summary)
  }

  // MARK: Instructions

  private func evaluate(_ operation: Instruction.Operation) -> Value {
    switch operation {
    case .receiver:
      let type = ValueType(entity: function.owner)
      return function.isStatic ? .metatype(type) : builder.addReceiver(type)
    case .parameter(let index): return parameter(Int(index))
    case .constant(let constant): return Value(meaning: .constant(constant))
    case .text(let text): return Value(meaning: .text(text))

    case .declare(let name, let value, let strength, let isMutable):
      return locals.declare(name, as: frame[value], strength: strength, isMutable: isMutable)
    case .capture(let name, let value, let strength):
      return locals.declareCapture(name, as: frame[value], strength: strength)
    case .read(let variable): return locals.read(variable)
    case .write(let variable, let value): write(frame[value], toVariable: variable)

    case .member(let name, let base): return member(name, of: base)
    case .store(let name, let base, let value): store(frame[value], as: name, in: base)
    case .call(let name, let arguments, let base):
      return result(of: frame.call(name, arguments), on: base)
    case .invoke(let closure): return locals.result(ofCalling: frame[closure])

    case .element(let collection): return builder.element(of: frame[collection])
    case .insert(let value, let collection): insert(frame[value], into: frame[collection])
    case .collection(let parts):
      return builder.collection(of: frame.arguments(parts).map { frame[$0.value] })
    case .either(let first, let second): return builder.either(frame[first], frame[second])
    case .cast(let value, let type):
      let reference = function.file.facts.typeReferences[Int(type)]
      return cast(frame[value], to: project.resolve(reference, in: function))
    case .unwrap: break

    case .beginClosure(let name, let isInline): locals.beginClosure(name, isInline: isInline)
    case .endClosure: return locals.endClosure()
    case .return(let value): addResult(frame[value])
    case .endlessLoop(let variables, let sequence, let thrower):
      let alive = frame.arguments(variables).compactMap(\.value)
      locals.noteLoop(over: sequence, thrower: thrower, aliveVariables: alive)
    case .excludes(let branch, let end):
      let alternative = branch.range.upperBound..<Int(end)
      builder.graph.exclusions.append(.init(branch: branch.range, alternative: alternative))
    case .assume(let parameter, let value):
      builder.beginAssumption(parameter: Int(parameter), is: value)
    case .endAssumption: builder.endAssumption()
    }
    return Value()
  }

  private func parameter(_ index: Int) -> Value {
    let parameter = function.parameter(index)
    var type = project.resolve(parameter.type, in: function)
    if parameter.isVariadic { type.isCollection = true }
    if type.nominal?.name == Language.bool { return Value(type: type, meaning: .flag(index)) }
    if type.isPlain { return Value(type: type) }

    let object = builder.graph.addObject(.root(.parameter(index)), type: type)
    // In a controller's `tableView(_:cellForRowAt:)`, the table is one of the controller's views.
    if index == 0, let receiver = builder.receiver, type.nominal?.isList == true,
      function.owner?.ownsViews == true
    {
      let step = builder.step(.viewHierarchy, in: function.owner)
      builder.noteExisting(receiver, holds: object, by: step)
    }
    let duration = StreamModel.duration(ofParameterWithType: type)
    return Value(object: object, type: type, duration: duration)
  }

  private func write(_ value: Value, toVariable slot: Slot) {
    locals.capture(slot)
    guard let variable = locals.variable(slot) else { return }
    let oldValue = frame[slot]
    releases.noteWrite(
      of: value, toVariable: variable.name, isDeclaredVar: variable.isMutable, oldValue: oldValue)
    if !value.isNothing { locals.assign(coerce(value, to: oldValue.type), to: slot) }
  }

  private func addResult(_ value: Value) {
    if locals.isInClosure { return locals.addResultOfClosure(value) }
    if function.kind != .initialValue, function.fact.result.isKnown {
      value.registration?.noteHandle(storedIn: nil)
    }
    let result = coerce(value, to: declaredResultType)
    results.append(result)
  }

  // MARK: Types

  private func cast(_ value: Value, to type: ValueType) -> Value {
    var value = coerce(value, to: type)
    // After `let screen: UIViewController = Screen()`, the value is still known to be a `Screen`.
    let isUpcast = type.entity.map { value.type.entity?.lineage.contains($0) == true } ?? false
    if !isUpcast || type.isCollection != value.type.isCollection { value.type = type }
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
  private func coerce(_ value: Value, to type: ValueType) -> Value {
    switch value.meaning {
    case .inferredCall(let slot):
      guard let entity = type.nominal,
        case .call(let name, let arguments, _) = frame.instruction(at: slot)?.operation
      else { return Value() }
      return frame.resume(slot) {
        result(of: frame.call(name, arguments), on: .metatype(ValueType(entity: entity)))
      }
    case .method where type.entity != nil && !type.isFunction:
      // The name was that of an inherited property, which a method happens to share.
      return Value()
    default:
      if type.isCollection { coerceParts(of: value, to: type.element) }
      return value
    }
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

  // MARK: Reading members

  /// `self` or the type around the function, if a bare name is a member of either.
  private func owner(ofBareName name: Name, receiver: Slot?) -> Value? {
    switch names.owner(ofBareName: name, hasSelf: receiver != nil) {
    case .receiver: receiver.map(locals.read)
    case .type(let type): .metatype(ValueType(entity: type))
    case nil: nil
    }
  }

  private func member(_ name: Name, of base: Instruction.Base) -> Value {
    switch base {
    case .value(let slot), .superclass(let slot): return member(name, of: frame[slot])
    case .inferred, .unknown: return StreamModel.member(name, of: Value())
    case .implicit(let receiver):
      if let owner = owner(ofBareName: name, receiver: receiver) { return member(name, of: owner) }
      if let global = names.global(name) { return readGlobal(global) }
      return name.isCapitalized ? .metatype(names.type(named: name), name: name) : Value(name: name)
    }
  }

  private func member(_ name: Name, of base: Value) -> Value {
    if base.isMetatype { return staticMember(name, of: base) }
    if let task = base.registration, Language.taskResults.contains(name) { task.isAwaited = true }
    if base.type.isCollection {
      if Language.elements.contains(name) { return builder.element(of: base) }
      if Language.subsets.contains(name) { return base }
    }
    guard let type = base.type.nominal else { return unknownMember(name, of: base) }

    if let storage = names.storage(name, of: type) {
      var value = read(storage.actual, of: base, isInferred: storage.isInferred)
      if storage.actual.isOutlet { outlets.noteRead(of: value) }
      // What is done through a protocol may be done to the property of any adopter.
      if storage.isInferred { value.property = storage.declared }
      return value
    }
    if let value = frameworkField(name, of: base) { return value }
    if let method = names.instanceMethod(name, of: type), let object = base.object {
      return bind(method, to: object)
    }
    if name.isProjection { return projection(name, of: base, type: type) }
    return unknownMember(name, of: base)
  }

  private func staticMember(_ name: Name, of base: Value) -> Value {
    guard let type = base.type.nominal else { return Value(name: name) }
    // As in `Screen.self`.
    if name == .receiver { return base }
    if let property = type.property(name, isStatic: true) { return readGlobal(property) }
    guard name.isCapitalized else { return StreamModel.member(name, of: Value()) }
    return .metatype(names.type(named: name, inside: type), name: name)
  }

  private func unknownMember(_ name: Name, of base: Value) -> Value {
    // SwiftUI clears a property when it is done with a binding to it, such as `$model.sheet`.
    if base.name.isProjection, let model = base.property,
      let bound = analysis.type(of: model).nominal?.property(name)
    {
      releases.note(.clear, of: placeholder(for: bound))
      return Value(property: bound, name: base.name)
    }
    return StreamModel.member(name, of: base)
  }

  /// Makes the closure that stands for a method in `button.action = send`.
  private func bind(_ method: Function, to receiver: Node) -> Value {
    usage.calls.addUnresolvedCall(named: method.name)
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
    }
    value.type = ValueType()
    value.duration = .endless
    value.name = name
    return value
  }

  /// The value of a property, with no object yet.
  private func placeholder(for property: Property) -> Value {
    let type = analysis.type(of: property)
    let duration = StreamModel.duration(ofPropertyWithType: type)
    return Value(type: type, property: property, name: property.name, duration: duration)
  }

  /// Reads a global variable or a static property.
  private func readGlobal(_ property: Property) -> Value {
    if let getter = property.computingGetter { return apply(getter, to: Value(), arguments: []) }
    var value = placeholder(for: property)
    if !value.type.isPlain { value.object = builder.object(of: property, type: value.type) }
    return value
  }

  private func read(
    _ property: Property, of base: Value, isInferred: Bool = false, isProjected: Bool = false
  ) -> Value {
    if let getter = property.computingGetter { return apply(getter, to: base, arguments: []) }
    var value = placeholder(for: property)
    guard let source = base.object, isProjected || !value.type.isPlain else { return value }
    if let known = builder.knownValue(ofField: property.name, of: source) {
      value.object = known.object
      if known.type.entity?.kind == .class || !value.type.isKnown { value.type = known.type }
      return value
    }

    let object = builder.graph.addObject(.field(property.name, of: source), type: value.type)
    value.object = object
    var step = builder.step(.property(property), in: base.type.nominal)
    step.isInferred = isInferred
    var edge: Int?
    if property.isStored, property.strength == .strong {
      edge = builder.noteExisting(source, holds: object, by: step)
    } else if property.isOutlet, value.type.nominal?.isView == true,
      base.type.nominal?.ownsViews == true
    {
      // The outlet is weak, but its view is one of its owner's subviews.
      step.kind = .viewHierarchy
      step.heldType = value.type.nominal
      step.heldProperty = property
      builder.noteExisting(source, holds: object, by: step)
    }
    builder.remember(value, asField: property.name, of: source, edge: edge)
    return value
  }

  private func frameworkField(_ name: Name, of base: Value) -> Value? {
    guard var type = names.typeOfFrameworkField(name, of: base.type), let source = base.object
    else { return nil }
    if let known = builder.knownValue(ofField: name, of: source) { return known }
    if name == FrameworkClasses.hostedViewField { type.entity = names.hostedView(of: base.type) }

    let object = builder.graph.addObject(.field(name, of: source), type: type)
    let step = builder.step(.frameworkField(name), in: base.type.nominal)
    builder.noteExisting(source, holds: object, by: step)
    let value = Value(object: object, type: type, name: name)
    builder.remember(value, asField: name, of: source)
    return value
  }

  // MARK: Storing

  private func store(_ value: Value, as name: Name, in base: Instruction.Base) {
    switch base {
    case .value(let slot), .superclass(let slot): store(value, as: name, in: frame[slot])
    case .inferred, .unknown: store(value, as: name, in: Value())
    case .implicit(let receiver):
      if let owner = owner(ofBareName: name, receiver: receiver) {
        store(value, as: name, in: owner)
      } else if let global = names.global(name) {
        store(value, in: global, of: Value())
      } else {
        builder.noteEscape(of: value)
      }
    }
  }

  private func store(_ value: Value, as name: Name, in base: Value) {
    outlets.noteStore(of: value, as: name, in: base)
    guard let type = base.type.nominal else {
      noteUnresolvedStore(of: value, as: name)
      return builder.noteEscape(of: value)
    }
    if base.isMetatype, let property = type.property(name, isStatic: true) {
      return store(value, in: property, of: Value())
    }
    if let storage = names.storage(name, of: type) {
      if storage.actual.owner?.kind == .protocol { noteUnresolvedStore(of: value, as: name) }
      let requirement = storage.isInferred ? storage.declared : nil
      return store(value, in: storage.actual, of: base, through: requirement)
    }
    outlets.noteInheritedStore(to: name, of: type)
    store(value, inFrameworkField: name, of: base)
  }

  private func noteUnresolvedStore(of value: Value, as name: Name) {
    if value.isNothing {
      releases.note(.clear, of: Value(name: name))
    } else {
      outlets.noteUnresolvedStore(to: name)
    }
  }

  private func store(_ value: Value, inFrameworkField name: Name, of base: Value) {
    guard let type = names.typeOfFrameworkField(name, of: base.type) else {
      return builder.noteEscape(of: value)
    }
    noteUnresolvedStore(of: value, as: name)
    guard let source = base.object, let object = coerce(value, to: type).object else {
      return builder.noteEscape(of: value)
    }
    let step = builder.step(.frameworkField(name), in: base.type.nominal)
    builder.mutate(source, toHold: object, by: step)
    builder.remember(value, asField: name, of: source)
  }

  /// - Parameter requirement: The protocol's property that the code names, if `property` is an
  ///   adopter's.
  private func store(
    _ value: Value, in property: Property, of base: Value, through requirement: Property? = nil
  ) {
    var target = placeholder(for: property)
    let value = coerce(value, to: target.type)
    if !value.isNothing { outlets.note(.assigned, of: target) }
    if let requirement { target.property = requirement }
    releases.noteStore(of: value, in: property, as: target, of: base)
    if let setter = property.setter {
      apply(setter, to: base, arguments: [BoundArgument(parameter: 0, value: value)])
      return builder.noteEscape(of: value)
    }

    builder.noteHandles(in: value, storedIn: target.property)
    noteRelinking(of: property)
    if let source = base.object { builder.overwriteField(property.name, of: source) }
    guard let object = value.object, !target.type.isPlain else { return }
    builder.graph[object].construction?.property = property
    guard let source = base.object, property.isStored else { return builder.noteEscape(of: value) }

    var edge: Int?
    if property.strength != .weak {
      var step = builder.step(.property(property), in: base.type.nominal)
      step.isInferred = requirement != nil
      edge = builder.mutate(
        source, toHold: object, by: step, isStrong: property.strength == .strong)
    }
    target.object = object
    if value.type.isKnown { target.type = value.type }
    builder.remember(target, asField: property.name, of: source, edge: edge)
  }

  private func storeInitialValue(_ value: Value, ofType type: ValueType) {
    guard value.object != nil, let property = project.property(initializedBy: function) else {
      return
    }
    analysis.inferType(of: property, as: type)
    let owner = Value(object: builder.receiver, type: ValueType(entity: function.owner))
    store(value, in: property, of: owner)
  }

  private func insert(_ value: Value, into collection: Value) {
    // As in `handlers[key] = nil`.
    if value.isNothing { return releases.note(.clear, of: collection) }
    builder.noteHandles(in: value, storedIn: collection.property)
    guard collection.type.isCollection else { return builder.noteEscape(of: value) }

    let type = value.type.isCollection ? collection.type : collection.type.element
    guard let source = collection.object, let object = coerce(value, to: type).object else {
      return
    }
    if let property = collection.property {
      builder.graph[object].construction?.property = property
      noteRelinking(of: property)
    }
    builder.mutate(source, toHold: object, by: builder.step(.element))
  }

  // MARK: Lists and trees

  /// Notes a change to a property that links the nodes of a list or a tree, such as `next`.
  private func noteRelinking(of property: Property) {
    let isSetUp = function.kind == .initializer || function.kind == .initialValue
    let isOwnAccessor = function.name == property.name
    guard !isSetUp, !isOwnAccessor, let owner = property.owner,
      analysis.type(of: property).entity?.isRelated(to: owner) == true
    else { return }
    relinked.insert(property)
  }

  /// Forgets what was read from the links that have been changed.
  ///
  /// Two names may mean the same node. After `a.next = b`, the value of `c.next` may be stale.
  private func cutRelinkedEdges() {
    guard !relinked.isEmpty else { return }
    // A collection of links stays in place, and only its old elements are in doubt.
    var collections: Set<Node> = []
    for (index, edge) in builder.graph.edges.enumerated() where edge.isRead {
      if let link = edge.steps.first?.property, relinked.contains(link) {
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

  // MARK: Calls

  private func result(of call: Call, on base: Instruction.Base) -> Value {
    let trackedReceiver = receiverForTrackers(base)
    releases.noteCall(call, on: trackedReceiver)
    outlets.noteCall(call, on: trackedReceiver)

    switch base {
    case .value(let slot): return result(of: call, on: frame[slot])
    case .superclass(let slot):
      var receiver = frame[slot]
      receiver.type.entity = function.owner?.lineage.dropFirst().first
      return result(of: call, on: receiver)
    case .inferred: return Value(meaning: .inferredCall(frame.slot))
    case .unknown: return result(of: call, on: Value())
    case .implicit(let receiver):
      if let owner = owner(ofBareName: call.name, receiver: receiver) {
        return result(of: call, on: owner)
      }
      if let target = calls.globalFunction(call.name, call.arguments, at: frame.point) {
        return apply(target, call, on: Value())
      }
      if call.name.isCapitalized { return construct(names.type(named: call.name), by: call) }
      return frameworks.result(of: call, on: Value())
    }
  }

  /// The receiver of a call, as far as it is known before the call's name is resolved.
  private func receiverForTrackers(_ base: Instruction.Base) -> Value {
    switch base {
    case .value(let slot): return frame[slot]
    case .implicit:
      // In an extension of `Timer`, a bare `invalidate()` stops whichever timer the caller has.
      let object = function.owner?.kind == .external ? builder.receiver : nil
      return Value(object: object, type: ValueType(entity: function.owner))
    case .superclass, .inferred, .unknown: return Value()
    }
  }

  private func result(of call: Call, on base: Value) -> Value {
    if base.isMetatype, let type = type(constructedBy: call.name, on: base) {
      return construct(type, by: call)
    }
    if base.type.isCollection, let result = result(of: call, onCollection: base) { return result }
    if let target = method(call, of: base) { return apply(target, call, on: base) }
    let replacement = calls.replacementOfFrameworkMethod(
      call.name, call.arguments, on: base.type.nominal, at: frame.point)
    if let replacement { return apply(replacement, call, on: base) }
    return frameworks.result(of: call, on: base)
  }

  private func method(_ call: Call, of base: Value) -> CallResolver.Target? {
    guard let type = base.type.nominal else { return nil }
    // A protocol's extension is written for any adopter, so `self` is not taken for the only one.
    return calls.method(
      call.name, call.arguments, of: type, isStatic: base.isMetatype,
      mayInferAdopter: base.object != builder.receiver, at: frame.point)
  }

  private func result(of call: Call, onCollection collection: Value) -> Value? {
    if Language.insertions.contains(call.name) {
      insert(call.firstValue, into: collection)
      return Value()
    }
    if Language.elements.contains(call.name) { return builder.element(of: collection) }
    guard Language.subsets.contains(call.name) else { return nil }
    var subset = builder.copy(collection)
    subset.replacesLikeNil = true
    subset.property = collection.property
    return subset
  }

  // MARK: Initialisers

  /// The type that `Outer.init(…)` or `Outer.Inner(…)` makes.
  private func type(constructedBy name: Name, on outer: Value) -> ValueType? {
    if name == .initializer { return outer.type }
    guard name.isCapitalized, !Streams.combiners.contains(name) else { return nil }
    let inner = staticMember(name, of: outer).type
    // The table lists a call such as `UICollectionView.CellRegistration(…)` as a method.
    if inner.nominal?.kind == .external, let outer = outer.type.entity, outer.kind == .external,
      !FrameworkClasses.modules.contains(outer.name)
    {
      return nil
    }
    return inner
  }

  private func construct(_ type: ValueType, by call: Call) -> Value {
    guard let entity = type.nominal, !type.isPlain else { return Value(type: type) }
    let hasLabels = call.arguments.contains { $0.label != .none }
    if Language.collections.contains(entity.name), !hasLabels { return convertCollection(call) }

    let object = builder.graph.addObject(.fresh, type: type)
    let instance = Value(object: object, type: type)
    if entity.kind == .class {
      let construction = Construction(point: frame.point)
      builder.graph[object].construction = construction
      usage.constructions[entity, default: []].append(construction)
    }

    var initializer = Call(name: .initializer, arguments: call.arguments)
    if let target = method(initializer, of: instance) {
      apply(target, initializer, on: instance)
      return instance
    }
    if entity.kind == .struct {
      initializeMemberwise(instance, of: entity, arguments: call.arguments)
      return instance
    }
    initializer.name = calls.frameworkInitializer(of: entity)
    return frameworks.result(of: initializer, on: Value(), initializing: instance)
  }

  /// Models `Array()`, or a conversion such as `Array(set)`.
  private func convertCollection(_ call: Call) -> Value {
    guard let original = call.arguments.first?.value else {
      return Value(meaning: .constant(.nothing))
    }
    var converted = builder.copy(original)
    converted.replacesLikeNil = original.replacesLikeNil
    return converted.type.isCollection ? converted : Value()
  }

  private func initializeMemberwise(
    _ instance: Value, of type: TypeEntity, arguments: [Call.Operand]
  ) {
    var properties = type.storedProperties.filter(\.isMemberwiseParameter)[...]
    for argument in arguments {
      func takesArgument(_ property: Property) -> Bool {
        guard argument.isTrailing else { return property.name == argument.label }
        return analysis.type(of: property).isFunction
      }
      guard let index = properties.firstIndex(where: takesArgument) else { return }
      if argument.value.constant == nil {
        store(argument.value, in: properties[index], of: instance)
      }
      properties = properties[(index + 1)...]
    }
  }

  private func makeEnum(_ enumCase: Function, payload: [BoundArgument]) -> Value {
    let type = ValueType(entity: enumCase.owner)
    let source = builder.graph.addObject(.fresh, type: type)
    for part in payload {
      guard let object = coerce(part, of: enumCase).object else { continue }
      builder.link(source, to: object, by: builder.step(.payload(enumCase), in: enumCase.owner))
    }
    return Value(object: source, type: type)
  }

  // MARK: Applying summaries

  /// What the roots of a callee's access paths are at one call.
  private struct Roots {
    let receiver: Value
    let arguments: [BoundArgument]
    var result = Value()
  }

  @discardableResult
  private func apply(_ target: CallResolver.Target, _ call: Call, on base: Value) -> Value {
    let callee = target.callee
    if target.isAmbiguous || !callee.hasInstructions {
      for argument in call.arguments { builder.noteEscape(of: argument.value) }
    }
    if target.isAmbiguous { return Value() }

    let arguments = zip(target.parameterIndices, call.arguments).map {
      BoundArgument(parameter: $0, value: $1.value)
    }
    if callee.kind == .enumCase { return makeEnum(callee, payload: arguments) }
    var receiver = base
    if target.isInferred { receiver.isInferred = true }
    return apply(callee, to: receiver, arguments: arguments)
  }

  /// Does to this graph what a function's summary says that the function does.
  @discardableResult
  private func apply(_ callee: Function, to receiver: Value, arguments: [BoundArgument]) -> Value {
    let summary = analysis.summary(of: callee)
    var roots = Roots(receiver: receiver, arguments: arguments.map { pass($0, to: callee) })
    releases.noteCall(
      withEffects: summary.releaseEffects, on: receiver, arguments: roots.arguments,
      typeOf: analysis.type)
    if !summary.relinked.isEmpty { relinked.formUnion(summary.relinked) }

    roots.result = result(of: summary, roots: roots)
    for effect in summary.effects { apply(effect, of: callee, roots: roots) }
    if let loop = summary.loop, builder.isReceiver(receiver) {
      locals.noteLoop(loop, holdingReceiverIn: .receiver)
    }
    // As when the project adds a generic `dequeueReusableCell(_:)` to `UITableView`.
    if FrameworkClasses.dequeuingCalls.contains(callee.name) {
      frameworks.addCell(roots.result, to: receiver)
    }
    return roots.result
  }

  private func pass(_ argument: BoundArgument, to callee: Function) -> BoundArgument {
    builder.noteHandles(in: argument.value, storedIn: nil)
    if callee.kind != .initializer, let object = argument.value.object {
      builder.graph[object].escapes = true
    }
    // Resolving the parameter's type is slow, and an ordinary value does not depend on it.
    if case .instance = argument.value.meaning, builder.literalParts(of: argument.value) == nil {
      return argument
    }
    return BoundArgument(parameter: argument.parameter, value: coerce(argument, of: callee))
  }

  private func coerce(_ argument: BoundArgument, of callee: Function) -> Value {
    let type = project.resolve(callee.parameter(argument.parameter).type, in: callee)
    return coerce(argument.value, to: type)
  }

  private func result(of summary: Summary, roots: Roots) -> Value {
    var result = Value(type: summary.resultType)
    if let path = summary.resultPath, let existing = values(at: path, roots: roots).first,
      existing.object != nil
    {
      result = existing
      if !existing.type.isKnown || summary.resultType.entity?.kind == .class {
        result.type = summary.resultType
      }
    } else {
      // A generic function that is given a type nearly always returns an instance of that type.
      if !result.type.isKnown, let named = roots.arguments.first(where: \.value.isMetatype) {
        result.type = named.value.type
      }
      if !result.type.isPlain { result.object = builder.fresh(result.type).object }
    }
    result.duration = summary.resultDuration
    return result
  }

  /// What a callee's access path leads to here. A variadic parameter can lead to several values.
  private func values(at path: AccessPath, roots: Roots) -> [Value] {
    let starts: [Value]
    switch path.root {
    case .receiver: starts = [roots.receiver]
    case .result: starts = [roots.result]
    case .system: starts = [Value(object: builder.systemObject())]
    case .parameter(let index):
      starts = roots.arguments.filter { $0.parameter == index }.map(\.value)
    case .global(let property):
      let type = analysis.type(of: property)
      starts = [Value(object: builder.object(of: property, type: type), type: type)]
    }
    return starts.map { start in
      path.fields.reduce(start) { value, field in
        field == AccessPath.element ? builder.element(of: value) : member(field, of: value)
      }
    }
  }

  private func apply(_ effect: Summary.Effect, of callee: Function, roots: Roots) {
    let held = values(at: effect.held, roots: roots).compactMap(\.object)
    guard !held.isEmpty, let holder = values(at: effect.holder, roots: roots).first,
      let source = holder.object,
      let condition = translate(effect.condition, of: callee, arguments: roots.arguments)
    else { return }

    // As in `task.store(in: bag)`, where the project adds that method to `Task`.
    if roots.receiver.registration != nil, effect.held.root == .receiver {
      let property = effect.steps.compactMap(\.property).last ?? holder.property
      builder.noteHandles(in: roots.receiver, storedIn: property)
    }
    var steps = effect.steps
    if roots.receiver.isInferred, !steps.isEmpty { steps[0].isInferred = true }
    for target in held {
      builder.mutate(source, toHold: target, by: steps, isStrong: effect.isStrong, when: condition)
    }
  }

  /// A callee's condition in terms of this function's flags, or `nil` if the call rules it out.
  private func translate(_ condition: Condition, of callee: Function, arguments: [BoundArgument])
    -> Condition?
  {
    var translated = builder.condition
    for (index, wanted) in condition.terms {
      guard let argument = arguments.first(where: { $0.parameter == index }) else {
        if callee.parameter(index).defaultFlag == !wanted { return nil }
        continue
      }
      switch argument.value.meaning {
      case .flag(let ownParameter): translated = translated.and(ownParameter, is: wanted)
      case .constant(.true) where !wanted, .constant(.false) where wanted: return nil
      default: break
      }
    }
    return translated
  }
}
