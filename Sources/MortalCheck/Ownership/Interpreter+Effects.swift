/// Applying the summary of a callee.
extension Interpreter {
  /// Does to this graph what the summary of a function says that it does.
  func apply(_ callee: Function, receiver base: Value, arguments: [Passed]) -> Value {
    let summary = analysis.summary(of: callee)
    let arguments = arguments.map { index, value -> Passed in
      noteHandle(value, storedIn: nil)
      if let object = value.object {
        graph[object].escapes = graph[object].escapes || callee.fact.kind != .initializer
      }
      if case .instance = value.meaning, value.object.flatMap({ literals[$0] }) == nil {
        return (index, value)
      }
      return (index, coerce(value, to: type(ofParameter: index, of: callee)))
    }
    noteReleases(by: summary, on: base, given: arguments)
    if !summary.relinked.isEmpty { self.summary.relinked.formUnion(summary.relinked) }
    var result = Value(type: summary.resultType)
    // A generic function that is given a type nearly always returns an instance of it.
    if !result.type.isKnown, let named = arguments.first(where: \.value.isMetatype) {
      result.type = named.value.type
    }
    func values(at path: Summary.Path) -> [Value] {
      let roots: [Value] =
        switch path.root {
        case .receiver: [base]
        case .parameter(let index): arguments.filter { $0.parameter == index }.map(\.value)
        case .result: [result]
        case .global(let property):
          [Value(object: object(of: property), type: analysis.type(of: property))]
        case .system: [Value(object: systemObject)]
        }
      return roots.map { root in
        path.fields.reduce(root) { $1 == Self.elementField ? element(of: $0) : member($1, of: $0) }
      }
    }
    if let path = summary.resultPath, let same = values(at: path).first, same.object != nil {
      result = same
      if !same.type.isKnown || summary.resultType.entity?.kind == .class {
        result.type = summary.resultType
      }
    } else if !isPlain(result.type) {
      result.object = fresh(result.type).object
    }
    result.flow = summary.resultFlow
    for effect in summary.effects {
      let held = values(at: effect.held).compactMap(\.object)
      guard !held.isEmpty, let holder = values(at: effect.holder).first?.object,
        let condition = condition(for: effect, of: callee, given: arguments)
      else { continue }
      if base.registration != nil, effect.held.root == .receiver {
        let property = analysis.steps[effect.steps].last { $0.property != nil }?.property
        noteHandle(base, storedIn: property ?? values(at: effect.holder).first?.property)
      }
      let steps = base.isInferred ? analysis.recordAsInferred(effect.steps) : effect.steps
      for target in held {
        var edge = OwnershipGraph.Edge(
          holder, target, steps: steps, slot: slot, isStrong: effect.isStrong, isRead: false)
        edge.condition = condition
        graph.add(edge)
      }
      hasMutated = true
    }
    if let loop = summary.loop, let receiver, base.object == receiver {
      noteLoop(loop, holdingReceiverIn: variables.first { $0.value.name == .receiver }?.key)
    }
    if FrameworkClasses.dequeuingCalls.contains(callee.name) { keep(cell: result, in: base) }
    return result
  }

  /// An effect's condition in terms of this function's flags, or `nil` if the call rules it out.
  private func condition(for effect: Summary.Effect, of callee: Function, given arguments: [Passed])
    -> Condition?
  {
    var condition = condition
    for (index, wanted) in effect.condition.terms {
      let argument = arguments.first { $0.parameter == index }?.value
      if case .flag(let own) = argument?.meaning { condition = condition.and(own, is: wanted) }
      let parameter = callee.parameters[callee.parameters.startIndex + index]
      let given = argument.map(\.constant) ?? parameter.defaultFlag.map { $0 ? .true : .false }
      if given == (wanted ? .false : .true) { return nil }
    }
    return condition
  }
}
