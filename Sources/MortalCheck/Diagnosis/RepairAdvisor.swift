import MortalReport

/// Decides which fixes are safe to make without asking, as far as the whole project shows.
///
/// The planner of edits then checks what only the syntax shows.
struct RepairAdvisor {
  let analysis: Analysis
  let counting: ReferenceCounting

  private var project: Project { analysis.project }

  // MARK: Closures

  func repair(of cycle: Cycle) -> RepairDecision {
    let loops = cycle.loopsByCapture
    for loop in loops {
      guard let captured = loop.steps[0].holder, canBeWeak(captured),
        !mayDieEarly(captured, on: loop.steps)
      else { return .failure(.onlyOwner) }
    }
    if case .boundMethod(let method) = cycle.blamed.kind {
      return wrapping(method, at: cycle.blamed)
    }
    return weakening(loops.map(\.blamed), after: cycle.steps.dropLast())
  }

  /// The repair for a closure through which the system or a global keeps `self`.
  func repair(ofPath steps: [Step], to owner: TypeEntity) -> RepairDecision {
    guard let last = steps.last, last.isClosure else { return .failure(.timing) }
    guard owner.kind == .class, !isEverDropped(owner) else { return .failure(.onlyOwner) }
    if case .boundMethod(let method) = last.kind { return wrapping(method, at: last) }
    return weakening([last], after: steps.dropLast())
  }

  /// The repair for an unowned capture, which keeps nothing and so may always be weak.
  func repair(ofUnownedCapture steps: [Step]) -> RepairDecision {
    steps.last.map { weakening([$0], after: steps.dropLast()) } ?? .failure(.noEdit)
  }

  private func weakening(_ steps: [Step], after earlier: ArraySlice<Step>) -> RepairDecision {
    var captures: [Repair.Capture] = []
    for step in steps {
      guard case .capture(let name, let localFunction, let isOnlyPassedOn) = step.kind else {
        return .failure(.noEdit)
      }
      guard !step.point.function.file.isObjectiveC else { return .failure(.block) }
      guard localFunction == .none else { return .failure(.localFunction) }
      captures.append(Repair.Capture(name: project.spelling(of: name), isUsed: !isOnlyPassedOn))
    }
    let type = earlier.last { !$0.isElement }?.property.map(analysis.type(of:))
    let returnsNothing = type?.returnsNothing == true
    // A result builder's closure returns a value although it has no `return`.
    if type?.isFunction == true, !returnsNothing, captures.contains(where: \.isUsed) {
      return .failure(.closureResult)
    }
    let kind = Repair.Kind.captureWeakly(captures, isKnownVoid: returnsNothing)
    return .success(Repair(at: steps[0].point.location, kind))
  }

  private func wrapping(_ method: Function, at step: Step) -> RepairDecision {
    let hasOverloads = method.owner?.members[method.name]?.functions.count != 1
    guard !hasOverloads, !method.file.isObjectiveC, !method.fact.traits.contains(.needsSpecialCall),
      !method.fact.result.isKnown, method.owner?.kind == .class
    else { return .failure(.methodSignature) }
    let labels = method.parameters.map { project.spelling(of: $0.label) }
    return .success(Repair(at: step.point.location, .wrapMethod(labels: labels)))
  }

  // MARK: Properties

  func repair(ofBackReference cycle: Cycle) -> RepairDecision {
    guard let property = cycle.blamed.property, let owner = cycle.steps[0].holder else {
      return .failure(.noEdit)
    }
    guard !mayDieEarly(owner, on: cycle.steps) else { return .failure(.onlyOwner) }
    // Which of two objects owns the other is a decision, unless a name or the code tells.
    let parts = analysis.usage.releases.partProperties
    let isSureOfOwner =
      Blame.property(named: project.spelling(of: property)).pointsAtOwner
      || cycle.steps[0].property.map(parts.contains) == true
    return isSureOfOwner ? weakening(property) : .failure(.unclearOwner)
  }

  func weakening(_ property: Property) -> RepairDecision {
    guard canChangeStrength(of: property), property.isStored, canBeWeak(property),
      property.fact.traits.isDisjoint(with: [.constant, .lazy])
    else { return .failure(.declaration) }
    guard !analysis.usage.releases.propertiesOfNewObjects.contains(property) else {
      return .failure(.onlyOwner)
    }
    return .success(Repair(at: property.site.location, .declareWeak))
  }

  func strengthening(_ property: Property) -> RepairDecision {
    guard canChangeStrength(of: property) else { return .failure(.declaration) }
    return .success(Repair(at: property.site.location, .declareStrong))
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
