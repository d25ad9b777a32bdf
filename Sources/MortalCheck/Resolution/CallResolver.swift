/// What call resolution needs to know about an argument.
protocol TypedArgument {
  var label: Name { get }
  /// Whether it is the first trailing closure, whose label the call leaves out.
  var isTrailing: Bool { get }
  /// Whether it is a closure that is written in place and awaits nothing.
  var isSynchronousClosure: Bool { get }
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
    /// The other functions that the call may just as well mean.
    var rivals: [Target] = []
    /// Whether the call is through a protocol, and the callee belongs to an adopter.
    var isInferred = false

    var isAmbiguous: Bool { !rivals.isEmpty }
  }

  /// A call through a protocol with more adopters than this is not followed.
  private static let adopterLimit = 8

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
  /// - Parameter mayInferAdopter: Whether a protocol may be taken for the types that adopt it.
  func method(
    _ name: Name, _ arguments: [some TypedArgument], of type: TypeEntity, isStatic: Bool,
    mayInferAdopter: Bool, at point: ProgramPoint
  ) -> Target? {
    for ancestor in type.lineage {
      guard var candidates = ancestor.members[name]?.functions else { continue }
      if name != .initializer { candidates.removeAll { $0.isStatic != isStatic } }
      guard !candidates.isEmpty else { continue }
      if ancestor.kind == .protocol { callGraph.addUnresolvedCall(named: name, in: point.function) }

      if ancestor.kind == .protocol, type.kind == .protocol {
        let adopters = project.adopters(of: type, from: point.function.file)
        if mayInferAdopter,
          let target = witness(name, arguments, in: adopters, isStatic: isStatic, at: point)
        {
          return target
        }
        // If an adopter has its own method, the protocol says nothing about what runs.
        // Objective-C's declaration still gives the type of the result.
        if adopters.contains(where: { $0.members[name] != nil }) {
          candidates.removeAll { !$0.file.isObjectiveC }
        }
      }
      if let target = choose(among: candidates, arguments, at: point) { return target }
    }
    return nil
  }

  /// The methods that a protocol's adopters have for a call, if each of them has one.
  private func witness(
    _ name: Name, _ arguments: [some TypedArgument], in adopters: [TypeEntity], isStatic: Bool,
    at point: ProgramPoint
  ) -> Target? {
    guard adopters.count <= Self.adopterLimit else { return nil }
    var targets: [Target] = []
    for adopter in adopters {
      guard
        let target = method(
          name, arguments, of: adopter, isStatic: isStatic, mayInferAdopter: false, at: point)
      else { return nil }
      guard !targets.contains(where: { $0.callee === target.callee }) else { continue }
      targets += [Target(callee: target.callee, parameterIndices: target.parameterIndices)]
      targets += target.rivals
    }
    guard var first = targets.first else { return nil }
    first.rivals = Array(targets.dropFirst())
    first.isInferred = true
    return first
  }

  /// The last resort for a call that is no known method of its receiver.
  ///
  /// The project may have put its own method in the place of a framework's. For example, an
  /// extension of `Publisher` may declare an `assign(to:on:)` that holds its object weakly. Only an
  /// extension of a type that the receiver can have counts.
  func replacementOfFrameworkMethod(
    _ name: Name, _ arguments: [some TypedArgument], on type: TypeEntity?, at point: ProgramPoint
  ) -> Target? {
    if type?.kind != .external { callGraph.addUnresolvedCall(named: name, in: point.function) }
    let added = project.addedMethods(named: name)
    guard !added.isEmpty, type == nil || type?.kind == .external,
      let row = frameworks.rows(for: name).first(where: { $0.type == .none })
    else { return nil }

    let candidates = added.filter { method in
      let extended = method.owner?.name ?? .none
      switch row.holder {
      case .subscription: return Streams.publisherTypes.contains(extended)
      case .argument: return Streams.subscriptionTypes.contains(extended)
      // The lineage of a known type has been searched already.
      default: return type == nil
      }
    }
    return choose(among: candidates, arguments, at: point)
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
      if !row.nextCalls.isEmpty { return nextCall().map(row.nextCalls.contains) == true }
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
    func prefer(_ isBetter: (Target) -> Bool) {
      guard targets.count > 1, targets.contains(where: isBetter) else { return }
      targets = targets.filter(isBetter)
    }
    // Objective-C declares a method once in its header, and again with its body.
    prefer(\.callee.hasInstructions)
    if targets.count > 1 { targets.removeAll { !typesFit(arguments, $0) } }
    // Swift prefers an overload that needs no default argument, and no conversion to `async`.
    prefer { $0.callee.parameters.count == arguments.count }
    prefer { !makesClosureAsync(arguments, $0) }
    for target in targets { callGraph.addCall(to: target.callee, at: point) }

    guard var chosen = targets.first else { return nil }
    chosen.rivals = Array(targets.dropFirst())
    return chosen
  }

  private func makesClosureAsync(_ arguments: [some TypedArgument], _ target: Target) -> Bool {
    zip(arguments, target.parameterIndices).contains { argument, index in
      argument.isSynchronousClosure && target.callee.parameter(index).type.isAsync
    }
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
