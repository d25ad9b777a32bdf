import MortalReport

/// Decides which fixes are safe to make without asking, as far as the whole project shows.
///
/// The planner of edits then checks what only the syntax shows.
struct RepairAdvisor {
  let analysis: Analysis
  let counting: ReferenceCounting

  private var project: Project { analysis.project }

  // MARK: Closures

  func repair(of cycle: Cycle) -> Repair? {
    let loops = cycle.loopsByCapture
    let isSafe = loops.allSatisfy { loop in
      guard let captured = loop.steps[0].holder, canBeWeak(captured) else { return false }
      return !mayDieEarly(captured, on: loop.steps)
    }
    guard isSafe else { return nil }
    if case .boundMethod(let method) = cycle.blamed.kind {
      return wrapping(method, at: cycle.blamed)
    }
    return weakening(loops.map(\.blamed), after: cycle.steps.dropLast())
  }

  /// The repair for a closure through which the system or a global keeps `self`.
  func repair(ofPath steps: [Step], to owner: TypeEntity) -> Repair? {
    guard let last = steps.last, owner.kind == .class, !isEverDropped(owner) else { return nil }
    if case .boundMethod(let method) = last.kind { return wrapping(method, at: last) }
    return weakening([last], after: steps.dropLast())
  }

  /// The repair for an unowned capture, which keeps nothing and so may always be weak.
  func repair(ofUnownedCapture steps: [Step]) -> Repair? {
    steps.last.flatMap { weakening([$0], after: steps.dropLast()) }
  }

  private func weakening(_ steps: [Step], after earlier: ArraySlice<Step>) -> Repair? {
    var captures: [Repair.Capture] = []
    for step in steps {
      guard case .capture(let name, .none, let isOnlyPassedOn) = step.kind,
        !step.point.function.file.isObjectiveC
      else { return nil }
      captures.append(Repair.Capture(name: project.spelling(of: name), isUsed: !isOnlyPassedOn))
    }
    let type = earlier.last { !$0.isElement }?.property.map(analysis.type(of:))
    let returnsNothing = type?.returnsNothing == true
    // A result builder's closure returns a value although it has no `return`.
    if type?.isFunction == true, !returnsNothing, captures.contains(where: \.isUsed) { return nil }
    return Repair(
      at: steps[0].point.location, .captureWeakly(captures, isKnownVoid: returnsNothing))
  }

  private func wrapping(_ method: Function, at step: Step) -> Repair? {
    let hasOverloads = method.owner?.members[method.name]?.functions.count != 1
    guard !hasOverloads, !method.file.isObjectiveC, !method.fact.traits.contains(.needsSpecialCall),
      !method.fact.result.isKnown, method.owner?.kind == .class
    else { return nil }
    let labels = method.parameters.map { project.spelling(of: $0.label) }
    return Repair(at: step.point.location, .wrapMethod(labels: labels))
  }

  // MARK: Properties

  func repair(ofBackReference cycle: Cycle) -> Repair? {
    guard let property = cycle.blamed.property, let owner = cycle.steps[0].holder,
      !mayDieEarly(owner, on: cycle.steps)
    else { return nil }
    // Which of two objects owns the other is a decision, unless a name or the code tells.
    let parts = analysis.usage.releases.partProperties
    let isSureOfOwner =
      Blame.property(named: project.spelling(of: property)).pointsAtOwner
      || cycle.steps[0].property.map(parts.contains) == true
    return isSureOfOwner ? weakening(property) : nil
  }

  func weakening(_ property: Property) -> Repair? {
    guard canChangeStrength(of: property), property.isStored, canBeWeak(property),
      property.fact.traits.isDisjoint(with: [.constant, .lazy]),
      !analysis.usage.releases.propertiesOfNewObjects.contains(property)
    else { return nil }
    return Repair(at: property.site.location, .declareWeak)
  }

  func strengthening(_ property: Property) -> Repair? {
    canChangeStrength(of: property) ? Repair(at: property.site.location, .declareStrong) : nil
  }

  /// An Objective-C property must be under ARC, and be the only declaration of its storage. A
  /// redeclaration or an instance variable would have to change with it.
  private func canChangeStrength(of property: Property) -> Bool {
    guard property.file.isObjectiveC else { return true }
    guard let owner = property.owner, counting.isAutomatic(in: owner) else { return false }
    let names = [property.name, Name("_" + project.spelling(of: property))]
    let family = owner.lineage + owner.descendants
    let declarations = Set(family.flatMap(\.parts).map(\.file)).flatMap(\.facts.properties).filter {
      names.contains($0.name) && !$0.traits.contains(.synthesized)
    }
    return declarations.count == 1
  }

  /// Whether a property's type is a class, or a protocol that only classes adopt.
  private func canBeWeak(_ property: Property) -> Bool {
    guard let type = analysis.type(of: property).nominal else { return false }
    if type.kind == .protocol, type.isInObjectiveC { return true }
    return type.kind == .class || !type.isValue && type.inherits(anyOf: Language.classBounds)
  }

  // MARK: Only owners

  /// Nothing is known about who else keeps a framework's object, apart from a list view.
  private func canBeWeak(_ captured: TypeEntity) -> Bool {
    captured.kind == .class || captured.isList
  }

  /// Whether the cycle may be all that keeps an object until some later call comes back to it.
  private func mayDieEarly(_ type: TypeEntity, on steps: [Step]) -> Bool {
    guard isEverDropped(type) else { return false }
    let callingBack = analysis.usage.work.typesWithCallbacks
    return steps.contains { step in
      step.frameworkRow != nil || step.frameworkField != nil || step.isSubscription
        || step.holder?.lineage.contains(where: callingBack.contains) == true
    }
  }

  /// Whether some code makes an instance and keeps no reference to it, as `Poller().start()` does.
  private func isEverDropped(_ type: TypeEntity) -> Bool {
    var pending = ([type] + type.descendants).flatMap { analysis.usage.constructions[$0] ?? [] }
    var seen: Set<ObjectIdentifier> = []
    while let construction = pending.popLast() {
      guard seen.insert(ObjectIdentifier(construction)).inserted,
        !construction.point.function.file.isTest, !construction.isHandedOn,
        construction.property?.strength != .strong
      else { continue }
      guard construction.isReturned else { return true }
      pending += construction.factoryCalls
    }
    return false
  }
}
