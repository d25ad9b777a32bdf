import MortalGraph

/// Calls of functions that the project does not declare, by the tables of frameworks.
extension Interpreter {
  var systemObject: Node {
    let object = system ?? graph.add(.init(.root(.system)))
    system = object
    return object
  }

  /// - Parameter made: The new object, if the call is an initialiser.
  func callFramework(
    _ name: Name, _ arguments: ArraySlice<Argument>, on base: Value, making made: Value? = nil
  ) -> Value {
    if let row = row(for: name, arguments, on: base) {
      return apply(row: row, arguments, on: base, result: made ?? fresh())
    }
    for argument in arguments {
      noteEscape(self[argument.value])
      if Frameworks.completionLabels.contains(argument.label), !isAnimation(name, on: base) {
        _ = register([self[argument.value]], row: analysis.completionRow, with: .laterCall)
      }
    }
    if var made {
      made.flow = flow(after: name, of: Value())
      return made
    }
    if let type = FrameworkClasses.results[name] {
      return fresh(ValueType(entity: project.external(type)))
    }
    if FrameworkClasses.dequeuingCalls.contains(name) {
      let cell = fresh()
      keep(cell: cell, in: base)
      return cell
    }
    return transform(base, by: name, arguments)
  }

  /// A view or a controller lasts as long as its own animation or transition.
  private func isAnimation(_ name: Name, on base: Value) -> Bool {
    ownsViews(base.type.nominal) || FrameworkClasses.transitions.contains(name)
  }

  func keep(cell: Value, in list: Value) {
    guard let source = list.object, let object = cell.object else { return }
    link(source, to: object, by: step(.viewHierarchy, in: list.type.nominal))
  }

  func flow(after name: Name, of base: Value) -> Flow {
    if Streams.finite.contains(name) || base.flow == .finite { return .finite }
    if Streams.endless.contains(name) || name.isProjection || base.name == "rx" { return .endless }
    return Streams.operators.contains(name) ? base.flow : .unknown
  }

  /// `map` on a stream keeps its closure, and `map` on an array keeps what the closure returns.
  /// Only a later `sink` tells which it was.
  private func transform(_ base: Value, by name: Name, _ arguments: ArraySlice<Argument>) -> Value {
    let first = self[arguments.first?.value]
    var result = Value(
      flow: Streams.combiners.contains(name) ? first.flow : flow(after: name, of: base))
    // What `map` or `withLock` gives may be what its closure returns.
    if first.type.isFunction { result.registration = self.result(of: first).registration }
    guard Streams.operators.contains(name) || Streams.finite.contains(name) else { return result }
    let closures = arguments.map { self[$0.value] }.filter(\.type.isFunction).compactMap(\.object)
    result.pipeline = pipelines.appendIndexed(
      closures + (base.pipeline.map { pipelines[Int($0)] } ?? []))
    if base.flow != .unknown { result.property = base.property }
    if Language.transformers.contains(name), base.type.isCollection {
      let made = collection(of: [self.result(of: first)])
      (result.object, result.type) = (made.object, made.type)
    }
    return result
  }

  private func row(for name: Name, _ arguments: ArraySlice<Argument>, on base: Value) -> Int? {
    analysis.rowsByCall[name]?.first { index in
      let row = analysis.rows[index]
      guard row.type == .none || base.type.nominal?.inherits(row.type) == true else { return false }
      guard row.follower == .none || isResultGiven(to: row.follower) else { return false }
      guard row.required == .none else { return arguments.contains { $0.label == row.required } }
      return arguments.contains { $0.isTrailing || row.labels.contains($0.label) }
    }
  }

  /// Whether this call's result is at once the receiver of another.
  private func isResultGiven(to name: Name) -> Bool {
    (slot + 1...slot + 6).contains {
      if case .call(name, _, of: .value(slot)) = instruction($0)?.operation { true } else { false }
    }
  }

  private func apply(
    row index: Int, _ arguments: ArraySlice<Argument>, on base: Value, result: Value
  )
    -> Value
  {
    let row = analysis.rows[index]
    let kept = arguments.filter { $0.isTrailing || row.labels.contains($0.label) }.map {
      self[$0.value]
    }
    var result = result
    func keep(_ values: [Value], in holder: Value, by kind: Step.Kind) {
      guard let source = holder.object else { return }
      for value in values {
        guard let object = value.object else { continue }
        var step = step(kind, in: holder.type.nominal)
        let part = parts(of: value).first { $0.object.map(graph.holdsAnything) == true } ?? value
        (step.heldType, step.heldProperty) = (part.type.nominal, part.property)
        link(source, to: object, by: step)
        hasMutated = true
      }
    }
    switch row.keeper {
    case .receiver: keep(kept, in: base, by: .framework(row: index))
    case .result: keep(kept, in: result, by: .framework(row: index))
    case .argument:
      for holder in kept {
        noteHandle(base, storedIn: holder.property)
        keep([base], in: holder, by: .element)
      }
    case .subscription where base.flow != .finite:
      let operators = (base.pipeline.map { pipelines[Int($0)] } ?? []).map { Value(object: $0) }
      let wrapper = self[arguments.first?.value]
      keep(
        kept + operators, in: result,
        by: .subscription(row: index, base.flow, source: base.property))
      if kept.isEmpty, wrapper.flow == .endless { keep([result], in: wrapper, by: .element) }
    case .subscription: break
    case .system(var service):
      if let repeats = arguments.first(where: { $0.label == "repeats" }) {
        guard let constant = self[repeats.value].constant else { return result }
        if constant != .true { service = .laterCall }
      }
      result.registration = register(kept, row: index, with: service)
    }
    return result
  }

  private func register(_ kept: [Value], row: Int, with service: Keeping.Service) -> Int32? {
    let objects = kept.compactMap(\.object)
    guard !objects.isEmpty else { return nil }
    let closure = objects.lazy.compactMap { self.finishedClosures[$0] }.first
    let service = service == .task && closure?.loop == nil ? .laterCall : service
    let index = analysis.registrations.appendIndexed(
      Registration(row: row, service: service, moment: now, loop: closure?.loop))
    let step = step(.registration(Int(index)))
    for object in objects { link(systemObject, to: object, by: step) }
    if service == .task, let binding = closure?.binding, let receiver {
      let task = graph.add(.init(.fresh))
      link(systemObject, to: task, by: step)
      link(task, to: receiver, by: binding)
    }
    return index
  }
}
