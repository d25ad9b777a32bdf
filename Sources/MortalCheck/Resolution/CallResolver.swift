/// What call resolution needs to know about an argument.
protocol TypedArgument {
  var label: Name { get }
  /// Whether it is the first trailing closure, whose label the call leaves out.
  var isTrailing: Bool { get }
  var type: ValueType { get }
}

/// Finds the function or the framework row that a call means, and records it in the call graph.
///
/// There is no type checker. Overloads are told apart by their labels, then by the argument types
/// that happen to be known, and then by the number of their parameters.
struct CallResolver {
  /// A function of the project that takes a call's arguments.
  struct Target {
    let callee: Function
    /// For each argument, the index of the parameter that takes it.
    let parameterIndices: [Int]
    /// Whether other overloads fit just as well, so that nothing may be assumed about the call.
    var isAmbiguous = false
    /// Whether the call is through a protocol, and the callee belongs to its only adopter.
    var isInferred = false
  }

  let project: Project
  let frameworks: FrameworkTable
  let callGraph: CallGraph

  // MARK: The project's functions

  func globalFunction(_ name: Name, _ arguments: [some TypedArgument], at point: ProgramPoint)
    -> Target?
  {
    let candidates = project.globalFunctions(named: name, from: point.function.file)
    return choose(among: candidates, arguments, at: point)
  }

  /// Finds a method or an initialiser in a type or its ancestors.
  ///
  /// - Parameter mayInferAdopter: Whether a protocol with one adopter may be taken for it.
  func method(
    _ name: Name, _ arguments: [some TypedArgument], of type: TypeEntity, isStatic: Bool,
    mayInferAdopter: Bool, at point: ProgramPoint
  ) -> Target? {
    for ancestor in type.lineage {
      guard var candidates = ancestor.members[name]?.functions else { continue }
      if name != .initializer { candidates.removeAll { $0.isStatic != isStatic } }
      guard !candidates.isEmpty else { continue }
      if ancestor.kind == .protocol { callGraph.addUnresolvedCall(named: name) }

      if ancestor.kind == .protocol, type.kind == .protocol {
        let adopters = project.adopters(of: type, from: point.function.file)
        if adopters.count == 1, mayInferAdopter,
          var target = method(
            name, arguments, of: adopters[0], isStatic: isStatic, mayInferAdopter: false, at: point)
        {
          target.isInferred = true
          return target
        }
        // If an adopter has its own method, the protocol says nothing about what runs.
        if adopters.contains(where: { $0.members[name] != nil }) {
          candidates.removeAll(where: \.hasInstructions)
        }
      }
      if let target = choose(among: candidates, arguments, at: point) { return target }
    }
    return nil
  }

  /// The last resort for a call that is no known method of its receiver.
  ///
  /// The project may have put its own method in the place of a framework's. For example, an
  /// extension of `Publisher` may declare an `assign(to:on:)` that holds its object weakly.
  func replacementOfFrameworkMethod(
    _ name: Name, _ arguments: [some TypedArgument], on type: TypeEntity?, at point: ProgramPoint
  ) -> Target? {
    if type?.kind != .external { callGraph.addUnresolvedCall(named: name) }
    guard type == nil || type?.kind == .external, frameworks.hasRow(for: name) else { return nil }
    return choose(among: project.addedMethods(named: name), arguments, at: point)
  }

  // MARK: Frameworks

  /// The first row of the table that fits a call.
  ///
  /// - Parameter nextCall: The method that is called on this call's result.
  func frameworkRow(
    _ name: Name, _ arguments: [some TypedArgument], on type: TypeEntity?,
    nextCall: @autoclosure () -> Name?
  ) -> FrameworkRow? {
    frameworks.rows(for: name).first { row in
      if row.type != .none, type?.inherits(row.type) != true { return false }
      if let required = row.requiredNextCall, nextCall() != required { return false }
      if let required = row.requiredLabel { return arguments.contains { $0.label == required } }
      return arguments.contains { row.keeps(label: $0.label, isTrailing: $0.isTrailing) }
    }
  }

  /// The name under which the table lists a class's initialiser, which may be inherited.
  func frameworkInitializer(of type: TypeEntity) -> Name {
    let listed = type.lineage.first { $0.kind == .external && frameworks.hasRow(for: $0.name) }
    return (listed ?? type).name
  }

  // MARK: Overloads

  private func choose(
    among candidates: [Function], _ arguments: [some TypedArgument], at point: ProgramPoint
  ) -> Target? {
    var targets = candidates.compactMap { match(arguments, to: $0) }
    if targets.count > 1 { targets.removeAll { !typesFit(arguments, $0) } }
    if targets.count > 1 {
      // Swift prefers an overload that needs no default argument.
      let exact = targets.filter { $0.callee.parameters.count == arguments.count }
      if !exact.isEmpty { targets = exact }
    }
    for target in targets { callGraph.addCall(to: target.callee, at: point) }

    guard var chosen = targets.first else { return nil }
    chosen.isAmbiguous = targets.count > 1
    return chosen
  }

  /// Pairs arguments with parameters by their labels, or returns `nil` if they do not go together.
  private func match(_ arguments: [some TypedArgument], to callee: Function) -> Target? {
    var parameterIndices: [Int] = []
    var rest = arguments[...]
    for (index, parameter) in callee.parameters.enumerated() {
      guard takesFirst(of: rest, parameter: index, of: callee) else {
        if parameter.hasDefault || parameter.isVariadic { continue }
        return nil
      }
      repeat {
        rest.removeFirst()
        parameterIndices.append(index)
      } while parameter.isVariadic && rest.first.map(continuesVariadicList) == true
    }
    return rest.isEmpty ? Target(callee: callee, parameterIndices: parameterIndices) : nil
  }

  private func continuesVariadicList(_ argument: some TypedArgument) -> Bool {
    argument.label == .none && !argument.isTrailing
  }

  private func takesFirst(
    of arguments: ArraySlice<some TypedArgument>, parameter index: Int, of callee: Function
  ) -> Bool {
    guard let argument = arguments.first else { return false }
    let parameter = callee.parameter(index)
    guard argument.isTrailing else { return argument.label == parameter.label }
    guard parameter.hasDefault else { return true }
    // Given `func load(progress: Handler? = nil, done: Handler)`, `load { … }` passes `done`.
    let isNeededLater = callee.parameters.dropFirst(index + 1).contains { !$0.hasDefault }
    if arguments.count == 1, isNeededLater { return false }
    return project.isFunctionType(parameter.type)
  }

  /// Whether no argument is known to have the wrong type.
  private func typesFit(_ arguments: [some TypedArgument], _ target: Target) -> Bool {
    zip(arguments, target.parameterIndices).allSatisfy { argument, index in
      let given = argument.type
      let wanted = project.resolve(target.callee.parameter(index).type, in: target.callee)
      guard given.isKnown, wanted.isKnown else { return true }
      guard given.isFunction == wanted.isFunction else { return false }
      guard let givenType = given.entity, let wantedType = wanted.entity else { return true }
      // How two of the frameworks' types are related is mostly unknown.
      if givenType.kind == .external, wantedType.kind == .external { return true }
      return givenType.lineage.contains(wantedType)
    }
  }
}
