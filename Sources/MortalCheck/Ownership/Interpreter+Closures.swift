import MortalGraph

/// Variables, and the closures that capture them.
extension Interpreter {
  func declare(_ name: Name, as value: Value, strength: Strength, isMutable: Bool) -> Value {
    var value = isMutable ? copy(value) : value
    if value.constant != nil { value.meaning = .instance }
    if isMutable, case .flag = value.meaning { value.meaning = .instance }
    if value.property == nil { value.name = name }
    variables[slot] = Variable(
      name: name, strength: strength, isMutable: isMutable, depth: closures.count,
      history: isMutable ? value.object.map { [$0] } ?? [] : [])
    return value
  }

  /// Changing a copy of a struct or of a collection leaves the original alone.
  func copy(_ value: Value) -> Value {
    guard value.type.isCollection || value.type.entity?.isValue == true else { return value }
    var copy = fresh(value.type)
    copy.registration = value.registration
    if let source = copy.object, let original = value.object { link(source, to: original, by: nil) }
    return copy
  }

  func read(_ slot: Slot) -> Value {
    capture(slot)
    return self[slot]
  }

  func write(_ value: Value, to slot: Slot) {
    capture(slot)
    guard let variable = variables[slot] else { return }
    if variable.name == .receiver { noteReset(to: value) }
    if value.constant == .nothing {
      // Only an `inout` parameter is written to without being a `var`.
      if !variable.isMutable { passOn(Usage.clearing, of: self[slot]) }
      return analysis.usage.releases.append(
        .init(verb: Usage.clearing, moment: now, name: variable.name))
    }
    let type = self[slot].type
    var value = coerce(value, to: type)
    if variable.isMutable { value = copy(value) }
    if type.isKnown, !value.type.isKnown { value.type = type }
    if value.property == nil { value.name = variable.name }
    if value.constant != nil { value.meaning = .instance }
    values[Int(slot)] = value
    guard let object = value.object, variable.isMutable else { return }
    variables[slot]?.history.append(object)
    guard let box = variable.box else { return }
    link(box, to: object, by: step(.variable(variable.name)))
    hasMutated = true
  }

  /// Makes each closure between a variable and its use hold it.
  private func capture(_ slot: Slot) {
    guard !closures.isEmpty, let variable = variables[slot], variable.depth < closures.count,
      variable.strength != .weak
    else { return }
    let isBoxed = variable.isMutable && variable.strength == .strong
    guard let target = isBoxed ? box(of: slot) : self[slot].object else { return }
    let isOnlyPassedOn = isCapturedWeakly
    for index in variable.depth..<closures.count {
      let closure = closures[index]
      let kind = Step.Kind.capture(
        variable.name, closure: closure.name, isOnlyPassedOn: isOnlyPassedOn)
      if let earlier = closure.captured[slot] {
        if !isOnlyPassedOn { analysis.steps[earlier].kind = kind }
      } else {
        closures[index].captured[slot] = analysis.steps.count
        link(
          closure.object, to: target, by: Step(kind: kind, moment: closure.start),
          isStrong: variable.strength == .strong)
      }
    }
  }

  /// Whether the value that is being read is only wanted for an inner closure's `[weak …]`.
  private var isCapturedWeakly: Bool {
    guard case .beginClosure = instruction(slot + 1)?.operation,
      case .capture(_, slot, .weak) = instruction(slot + 2)?.operation
    else { return false }
    return true
  }

  private func box(of slot: Slot) -> Node? {
    guard let variable = variables[slot], variable.box == nil else { return variables[slot]?.box }
    let box = graph.add(.init(.fresh))
    for object in variable.history { link(box, to: object, by: step(.variable(variable.name))) }
    variables[slot]?.box = box
    return box
  }

  func beginClosure(_ name: Name, isInline: Bool) {
    let object = graph.add(.init(.fresh, type: ValueType(isFunction: true)))
    closures.append(Closure(object: object, name: name, slot: slot, start: now, isInline: isInline))
  }

  /// Makes a closure hold an entry of its capture list, whose value the code around it gave.
  func noteListedCapture(_ name: Name, of value: Value, strength: Strength) {
    guard strength != .weak, let closure = closures.last, let object = value.object else { return }
    let kind = Step.Kind.capture(name, closure: closure.name, isOnlyPassedOn: false)
    link(
      closure.object, to: object, by: Step(kind: kind, moment: closure.start),
      isStrong: strength == .strong)
  }

  func endClosure() -> Value {
    guard var closure = closures.popLast() else { return Value() }
    closure.captured = [:]
    if !closure.results.isEmpty || closure.loop != nil {
      finishedClosures[closure.object] = closure
    }
    let isEmpty = (closure.slot + 1..<slot).allSatisfy {
      if case .declare = instruction($0)?.operation { true } else { false }
    }
    return Value(object: closure.object, type: ValueType(isFunction: true), letsGo: isEmpty)
  }

  /// What calling a closure of this function gives.
  func result(of closure: Value) -> Value {
    merge(closure.object.flatMap { finishedClosures[$0]?.results } ?? [])
  }

  func noteResult(_ value: Value) {
    if let registration = value.registration, closures.isEmpty, function.fact.kind != .initialValue,
      function.fact.result.isKnown
    {
      analysis.registrations[Int(registration)].handleEscapes = true
    }
    if closures.isEmpty {
      results.append(coerce(value, to: summary.resultType))
    } else {
      closures[closures.count - 1].results.append(value)
    }
  }

  func noteLoop(alive: ArraySlice<Argument>, over sequence: Slot?, thrower: Instruction.Thrower?) {
    let flow = sequence == nil ? .endless : self[sequence].flow
    guard flow != .finite, flow == .endless || thrower != .sequence else { return }
    let holder = alive.first {
      receiver != nil && self[$0.value].object == receiver
        && $0.value.flatMap { variables[$0]?.strength } == .strong
    }
    let loop = Registration.Loop(
      moment: now, flow: flow, source: self[sequence].property, mayThrow: thrower == .body)
    noteLoop(loop, holdingReceiverIn: holder?.value)
  }

  func noteLoop(_ loop: Registration.Loop, holdingReceiverIn variable: Slot?) {
    guard let closure = closures.last else {
      summary.loop = summary.loop ?? loop
      return
    }
    guard closure.loop == nil else { return }
    closures[closures.count - 1].loop = loop
    guard let variable, let name = variables[variable]?.name else { return }
    closures[closures.count - 1].binding = Step(kind: .binding(name), moment: closure.start)
  }
}
