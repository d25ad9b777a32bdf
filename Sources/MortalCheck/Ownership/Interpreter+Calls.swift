import MortalGraph

/// Calls of the project's own functions.
extension Interpreter {
  /// An argument, with the position of the parameter that takes it.
  typealias Passed = (parameter: Int, value: Value)

  func call(_ name: Name, _ arguments: ArraySlice<Argument>, on base: Instruction.Base) -> Value {
    noteUses(in: name, arguments, on: base)
    switch base {
    case .value(let slot): return call(name, arguments, on: self[slot])
    case .superclass(let slot):
      var parent = self[slot]
      parent.type.entity = function.owner?.lineage.dropFirst().first
      return call(name, arguments, on: parent)
    case .inferred: return Value(meaning: .inferredCall(slot))
    case .unknown: return call(name, arguments, on: Value())
    case .implicit(let receiver):
      if let owner = implicitOwner(of: name, receiver: receiver) {
        return call(name, arguments, on: owner)
      }
      let globals = project.globals(named: name, from: file)?.functions ?? []
      if let result = call(oneOf: globals, arguments, on: Value()) { return result }
      return name.isCapitalized
        ? construct(metatype(name).type, arguments) : callFramework(name, arguments, on: Value())
    }
  }

  func call(_ name: Name, _ arguments: ArraySlice<Argument>, on base: Value) -> Value {
    if base.isMetatype, name == .initializer { return construct(base.type, arguments) }
    if base.isMetatype, name.isCapitalized, !Streams.combiners.contains(name) {
      let nested = member(name, of: base).type
      if nested.nominal?.kind != .external || base.type.entity?.kind != .external
        || base.type.entity.map({ FrameworkClasses.modules.contains($0.name) }) == true
      {
        return construct(nested, arguments)
      }
    }
    if base.type.isCollection, let result = callCollection(name, arguments, on: base) {
      return result
    }
    if let type = base.type.nominal, let result = callMethod(name, arguments, of: type, on: base) {
      return result
    }
    if base.type.nominal?.kind != .external { analysis.usage.unresolvedCalls.insert(name) }
    // The project may have put a method of its own in the place of a framework's.
    if analysis.rowsByCall[name] != nil, base.type.nominal?.kind ?? .external == .external,
      let result = call(oneOf: project.addedMethods[name] ?? [], arguments, on: base)
    {
      return result
    }
    return callFramework(name, arguments, on: base)
  }

  private func callMethod(
    _ name: Name, _ arguments: ArraySlice<Argument>, of type: TypeEntity, on base: Value
  ) -> Value? {
    for ancestor in type.lineage {
      var candidates = ancestor.members[name]?.functions ?? []
      candidates.removeAll { $0.isStatic != base.isMetatype && name != .initializer }
      guard !candidates.isEmpty else { continue }
      if ancestor.kind == .protocol {
        analysis.usage.unresolvedCalls.insert(name)
        let adopters = type.kind == .protocol ? project.adopters(of: type, from: file) : []
        if adopters.count == 1, base.object != receiver {
          var adopter = base
          adopter.isInferred = true
          if let result = callMethod(name, arguments, of: adopters[0], on: adopter) {
            return result
          }
        }
        // A default in an extension is not what runs if an adopter has a method of its own.
        if adopters.contains(where: { $0.members[name] != nil }) {
          candidates.removeAll { !$0.fact.body.range.isEmpty }
        }
      }
      if let result = call(oneOf: candidates, arguments, on: base) { return result }
    }
    return nil
  }

  /// Returns `nil` if no candidate takes these arguments. If several do, nothing is assumed.
  private func call(oneOf candidates: [Function], _ arguments: ArraySlice<Argument>, on base: Value)
    -> Value?
  {
    var matches = candidates.compactMap { callee in
      match(arguments, to: callee.parameters).map { (callee: callee, passed: $0) }
    }
    if matches.count > 1 { matches = matches.filter { fits($0.passed, $0.callee) } }
    if matches.count > 1, matches.contains(where: { $0.callee.parameters.count == arguments.count })
    {
      matches.removeAll { $0.callee.parameters.count != arguments.count }
    }
    guard let (callee, passed) = matches.first else { return nil }
    for match in matches where !analysis.isRepeating { match.callee.calls.append(now) }
    if matches.count > 1 || callee.fact.body.range.isEmpty {
      for (_, value) in passed { noteEscape(value) }
    }
    if matches.count > 1 { return Value() }
    if callee.fact.kind == .enumCase { return enumCase(callee, passed) }
    return apply(callee, receiver: base, arguments: passed)
  }

  /// Pairs arguments with parameters by their labels, or returns `nil` if they do not go together.
  private func match(_ arguments: ArraySlice<Argument>, to parameters: ArraySlice<ParameterFact>)
    -> [Passed]?
  {
    var (passed, rest) = ([Passed](), arguments)
    for (index, parameter) in parameters.enumerated() {
      let type = parameter.type
      let isTaken = rest.first.map { argument in
        guard argument.isTrailing else { return argument.label == parameter.label }
        let later = parameters.dropFirst(index + 1)
        // With one trailing closure, a later parameter that must have it comes first.
        if parameter.hasDefault, rest.count == 1, later.contains(where: { !$0.hasDefault }) {
          return false
        }
        return !parameter.hasDefault || type.isFunction || isFunctionAlias(type)
      }
      guard isTaken == true else {
        if parameter.hasDefault || parameter.isVariadic { continue }
        return nil
      }
      passed.append((index, self[rest.removeFirst().value]))
      while parameter.isVariadic, let next = rest.first, next.label == .none, !next.isTrailing {
        passed.append((index, self[rest.removeFirst().value]))
      }
    }
    return rest.isEmpty ? passed : nil
  }

  private func isFunctionAlias(_ type: TypeReference) -> Bool {
    !type.isCollection && project.functionAliases.contains(type.name)
  }

  private func fits(_ passed: [Passed], _ callee: Function) -> Bool {
    passed.allSatisfy { index, value in
      let wanted = type(ofParameter: index, of: callee)
      guard wanted.isKnown, value.type.isKnown, !value.isMetatype else { return true }
      if wanted.isFunction != value.type.isFunction { return false }
      guard let given = value.type.entity, let entity = wanted.entity else { return true }
      return given.lineage.contains(entity) || given.kind == .external && entity.kind == .external
    }
  }

  func type(ofParameter index: Int, of callee: Function) -> ValueType {
    let parameter = callee.parameters[callee.parameters.startIndex + index]
    return project.resolve(parameter.type, in: callee.owner, file: callee.file)
  }

  private func construct(_ type: ValueType, _ arguments: ArraySlice<Argument>) -> Value {
    guard let entity = type.nominal, !isPlain(type) else { return Value(type: type) }
    if Language.collections.contains(entity.name), arguments.allSatisfy({ $0.label == .none }) {
      guard let first = arguments.first else { return Value(meaning: .constant(.nothing)) }
      var converted = copy(self[first.value])
      converted.letsGo = self[first.value].letsGo
      return converted.type.isCollection ? converted : Value()
    }
    let made = fresh(type)
    guard let object = made.object else { return made }
    if entity.kind == .class {
      graph[object].construction = analysis.usage.constructions[entity]?.count ?? 0
      analysis.usage.constructions[entity, default: []].append(.init(moment: now))
    }
    if callMethod(.initializer, arguments, of: entity, on: made) != nil { return made }
    if entity.kind == .struct {
      initializeMemberwise(made, arguments)
      return made
    }
    let inherited = entity.lineage.first {
      $0.kind == .external && analysis.rowsByCall[$0.name] != nil
    }
    return callFramework((inherited ?? entity).name, arguments, on: Value(), making: made)
  }

  private func initializeMemberwise(_ made: Value, _ arguments: ArraySlice<Argument>) {
    var properties = (made.type.entity?.storedProperties ?? []).filter {
      !$0.isStatic && !($0.fact.traits.contains(.constant) && $0.getter != nil)
    }[...]
    for argument in arguments {
      let index = properties.firstIndex {
        argument.isTrailing ? analysis.type(of: $0).isFunction : $0.name == argument.label
      }
      guard let index else { return }
      let value = self[argument.value]
      if value.constant == nil { store(value, in: properties[index], of: made, isInferred: false) }
      properties = properties[(index + 1)...]
    }
  }

  private func enumCase(_ callee: Function, _ passed: [Passed]) -> Value {
    let made = fresh(ValueType(entity: callee.owner))
    for (index, value) in passed {
      guard let source = made.object,
        let object = coerce(value, to: type(ofParameter: index, of: callee)).object
      else { continue }
      link(source, to: object, by: step(.payload(callee), in: callee.owner))
    }
    return made
  }

  private func callCollection(_ name: Name, _ arguments: ArraySlice<Argument>, on base: Value)
    -> Value?
  {
    if Language.insertions.contains(name) {
      insert(self[arguments.first?.value], into: base)
      return Value()
    }
    if Language.elements.contains(name) { return element(of: base) }
    guard Language.views.contains(name) else { return nil }
    var subset = copy(base)
    (subset.letsGo, subset.property) = (true, base.property)
    return subset
  }
}
