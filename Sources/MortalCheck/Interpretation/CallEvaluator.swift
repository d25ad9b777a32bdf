import MortalGraph

/// Finds what a call means, by the type of its receiver, and gives the call's result.
struct CallEvaluator: InterpreterPart {
  let context: FunctionContext

  private var resolver: CallResolver { context.resolver }
  private var frameworks: FrameworkModel { context.frameworks }

  // MARK: Receivers

  func result(of call: Call, on base: Instruction.Base) -> Value {
    let trackedReceiver = receiverForTrackers(base)
    context.releases.noteCall(call, on: trackedReceiver)
    context.outlets.noteCall(call, on: trackedReceiver)
    context.work.noteCall(call, on: trackedReceiver)

    switch base {
    case .value(let slot): return result(of: call, on: frame[slot])
    case .superclass(let slot):
      var receiver = frame[slot]
      receiver.type.entity = function.owner?.lineage.dropFirst().first
      return result(of: call, on: receiver)
    case .inferred: return Value(meaning: .inferredCall(frame.slot))
    case .unknown: return result(of: call, on: Value())
    case .implicit(let receiver):
      if isObjectiveC {
        // An instance variable can have a block, and calling that uses `self`.
        if reader.instanceVariable(call.name, receiver: receiver) != nil { return Value() }
      } else if let owner = reader.owner(ofBareName: call.name, receiver: receiver) {
        return result(of: call, on: owner)
      }
      if let target = resolver.globalFunction(call.name, call.arguments, at: frame.point) {
        return summaries.apply(target, call, on: Value())
      }
      if call.name.isCapitalized, !isObjectiveC {
        return construct(names.type(named: call.name), by: call)
      }
      return frameworks.result(of: call, on: Value())
    }
  }

  /// The receiver of a call, as far as it is known before the call's name is resolved.
  private func receiverForTrackers(_ base: Instruction.Base) -> Value {
    switch base {
    case .value(let slot): return frame[slot]
    case .implicit where !isObjectiveC:
      // In an extension of `Timer`, a bare `invalidate()` stops whichever timer the caller has.
      return Value(object: builder.receiver, type: ValueType(entity: function.owner))
    case .implicit, .superclass, .inferred, .unknown: return Value()
    }
  }

  func result(of call: Call, on base: Value) -> Value {
    if base.isMetatype, let type = type(constructedBy: call.name, on: base) {
      return construct(type, by: call)
    }
    if isObjectiveC, call.arguments.isEmpty, let value = property(call.name, of: base) {
      return value
    }
    if base.type.isCollection, let result = result(of: call, onCollection: base) { return result }
    if let target = method(call, of: base) { return summaries.apply(target, call, on: base) }
    if call.name == .initializer, let type = base.type.nominal, !type.isPlainValue {
      // As in `super.init(rootViewController:)`.
      var instance = base
      if builder.isReceiver(base) { instance.type.entity = function.owner }
      return initialize(instance, asFrameworkClass: type, arguments: call.arguments)
    }
    if call.name == .initializer, isObjectiveC, let instance = constructUnknownClass(by: call) {
      return instance
    }
    let replacement = resolver.replacementOfFrameworkMethod(
      call.name, call.arguments, on: base.type.nominal, at: frame.point)
    if let replacement { return summaries.apply(replacement, call, on: base) }
    if mayBeOwnMethod(call, on: base) { summaries.countIfItMatters(call) }
    return frameworks.result(of: call, on: base)
  }

  /// Whether a call that was not resolved may still lead to one of the project's methods.
  private func mayBeOwnMethod(_ call: Call, on base: Value) -> Bool {
    guard !base.type.isKnown || base.type.nominal?.kind == .protocol, !call.arguments.isEmpty
    else { return false }
    return project.declaresMethod(named: call.name) && !analysis.frameworks.hasRow(for: call.name)
      && !Streams.operators.contains(call.name) && !Language.iterators.contains(call.name)
  }

  private func method(_ call: Call, of base: Value) -> CallResolver.Target? {
    guard let type = base.type.nominal else { return nil }
    // A protocol's extension is written for any adopter, so `self` is not taken for the only one.
    let target = resolver.method(
      call.name, call.arguments, of: type, isStatic: base.isMetatype,
      mayInferAdopter: base.object != builder.receiver, at: frame.point)
    if let target { return target }

    let bridged = analysis.selectors.method(
      call.name, call.arguments, of: type, isStatic: base.isMetatype, isFromObjectiveC: isObjectiveC
    )
    guard let bridged else { return nil }
    context.usage.calls.addCall(to: bridged, at: frame.point)
    return CallResolver.Target(callee: bridged, parameterIndices: Array(call.arguments.indices))
  }

  // MARK: Objective-C's accessors

  /// The value that a message with no arguments gives, if it reads a property or copies a block.
  private func property(_ name: Name, of base: Value) -> Value? {
    if Language.copies.contains(name), base.type.isFunction || base.type.isCollection {
      return base.type.isFunction ? base : builder.copy(base)
    }
    guard let type = base.type.nominal else { return reader.property(name, of: base) }
    if base.isMetatype {
      let property = type.property(name, isStatic: true)
      let isDeclared = property?.fact.traits.contains(.private) == false
      return isDeclared ? reader.staticMember(name, of: base) : nil
    }
    // A method may have the name of the instance variable that it returns.
    let isVariable = type.property(name)?.fact.traits.contains(.instanceVariable) == true
    return isVariable && type.members[name]?.functions.isEmpty == false
      ? nil : reader.property(name, of: base)
  }

  /// Calls `setName:` if the project declares that, and returns whether it does.
  func callSetter(of name: Name, on base: Value, with value: Value) -> Bool {
    let setter = Name("set" + project.spelling(of: name).capitalizedFirst)
    let call = Call(name: setter, arguments: [Call.Operand(value: value)])
    guard base.type.nominal?.lineage.contains(where: { $0.members[setter] != nil }) == true,
      let target = method(call, of: base)
    else { return false }
    _ = summaries.apply(target, call, on: base)
    return true
  }

  // MARK: Collections

  private func result(of call: Call, onCollection collection: Value) -> Value? {
    if Language.insertions.contains(call.name) {
      writer.insert(call.firstValue, into: collection, isKeyed: call.name == Language.updateValue)
      return Value()
    }
    if Language.elements.contains(call.name) { return builder.element(of: collection) }
    guard Language.subsets.contains(call.name) else { return nil }
    var subset = builder.copy(collection)
    subset.replacesLikeNil = true
    subset.property = collection.property
    return subset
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

  // MARK: Initialisers

  /// The type that `Outer.init(…)` or `Outer.Inner(…)` makes.
  private func type(constructedBy name: Name, on outer: Value) -> ValueType? {
    if name == .initializer { return outer.type }
    guard name.isCapitalized, !isObjectiveC, !Streams.combiners.contains(name) else { return nil }
    let inner = reader.staticMember(name, of: outer).type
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
    let construction = Construction(point: frame.point)
    builder.graph[object].construction = construction
    if entity.kind == .class || entity.kind == .struct {
      context.usage.constructions[entity, default: []].append(construction)
    }

    let initializer = Call(name: .initializer, arguments: call.arguments)
    // What meets a protocol's initialiser may be memberwise, or be inherited from a framework.
    if let target = method(initializer, of: instance),
      target.callee.hasInstructions || target.callee.owner?.kind != .protocol
    {
      _ = summaries.apply(target, initializer, on: instance)
      return instance
    }
    if entity.kind == .struct {
      initializeMemberwise(instance, of: entity, arguments: call.arguments)
      return instance
    }
    return initialize(instance, asFrameworkClass: entity, arguments: call.arguments)
  }

  /// Models `[[someClass alloc] initWith…]`, if the selector tells which class that is.
  private func constructUnknownClass(by call: Call) -> Value? {
    guard let initializer = analysis.initializers.initializer(labels: call.arguments.map(\.label))
    else { return nil }
    context.usage.calls.addCall(to: initializer, at: frame.point)
    let target = CallResolver.Target(
      callee: initializer, parameterIndices: Array(call.arguments.indices), isInferred: true)
    let instance = builder.fresh(ValueType(entity: initializer.owner))
    _ = summaries.apply(target, call, on: instance)
    return instance
  }

  private func initialize(
    _ instance: Value, asFrameworkClass type: TypeEntity, arguments: [Call.Operand]
  ) -> Value {
    let call = Call(name: resolver.frameworkInitializer(of: type), arguments: arguments)
    return frameworks.result(of: call, on: Value(), initializing: instance)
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
        writer.initialize(properties[index], of: instance, to: argument.value)
      }
      properties = properties[(index + 1)...]
    }
  }
}
