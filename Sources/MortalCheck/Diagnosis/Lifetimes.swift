/// Tells which classes' instances are meant to last as long as the process.
final class Lifetimes {
  enum Span: Comparable {
    case mortal
    /// Only some of its instances last, or all do although the class has a `deinit`.
    case doubtful
    case immortal
  }

  private let analysis: Analysis
  private let setUpCode: SetUpCode
  private let unusedCode: UnusedCode
  /// The classes that the configuration names, and those that a main nib makes.
  private let declaredImmortal: Set<Name>
  /// The properties that are ever cleared, or that ever lose an element.
  private let clearedProperties: [Name: [Property]]
  /// For each instance of a class that a nib makes, the class of its controller if that is known.
  private var nibOwners: [TypeEntity: [TypeEntity?]] = [:]
  /// The classes of the controllers with which a main storyboard starts.
  private let initialControllers: Set<TypeEntity>
  private var spans: [TypeEntity: Span] = [:]
  /// By the identity of each ``Construction`` that a factory returns.
  private var resultSpans: [ObjectIdentifier: Span] = [:]
  private var firstReadsByFunction: [Function: [Name: Position]] = [:]

  init(
    analysis: Analysis, nibs: [ProjectNib], setUpCode: SetUpCode, unusedCode: UnusedCode,
    immortal: Set<Name>
  ) {
    self.analysis = analysis
    self.setUpCode = setUpCode
    self.unusedCode = unusedCode
    declaredImmortal = immortal.union(nibs.flatMap(\.immortalClasses))
    initialControllers = Set(nibs.flatMap(\.launchControllers))
    let removals = analysis.usage.releases.releases.filter {
      $0.action == .clear || $0.action.isRemoval
    }
    clearedProperties = Dictionary(grouping: Set(removals.compactMap(\.property)), by: \.name)

    for nib in nibs {
      for object in nib.nib.objects where object.role == .object {
        for type in nib.classes[object.index] {
          nibOwners[type, default: []].append(nib.controller(owning: object))
        }
      }
    }
  }

  func span(of type: TypeEntity) -> Span {
    if let known = spans[type] { return known }
    // This answer ends the recursion when two classes make each other.
    spans[type] = .mortal
    let span = decideSpan(of: type)
    spans[type] = span
    return span
  }

  /// The long-lived type for whose set-up alone some code runs, if there is such a type.
  ///
  /// The code then runs about once in the life of the app, so what it leaks does not add up.
  func lastingClass(setUpAt point: ProgramPoint) -> TypeEntity? {
    guard let functions = setUpCode.functions(leadingTo: point) else { return nil }
    let owners = functions.map(lastingOwner)
    return owners.contains(nil) ? nil : owners.first ?? nil
  }

  private func lastingOwner(ofSetUp function: Function) -> TypeEntity? {
    guard let owner = function.owner else { return nil }
    let isOfStaticProperty = function.kind == .initialValue && function.isStatic
    return isOfStaticProperty || span(ofPartsOf: owner) != .mortal ? owner : nil
  }

  // MARK: Classes

  private func decideSpan(of type: TypeEntity) -> Span {
    if isImmortalByDeclaration(type) { return .immortal }
    // A `shared…` method that the project adds to `UIView` says nothing about views in general.
    if type.kind == .external, type.isView { return .mortal }
    let constructions = ([type] + type.descendants)
      .flatMap { analysis.usage.constructions[$0] ?? [] }
      .filter { runsInApp($0.point.function) }
    let createdSpans = constructions.map(span(of:))
    let loadedSpans = spansInNibs(of: type, isCreatedByCode: !constructions.isEmpty)
    let instanceSpans = createdSpans + loadedSpans
    let isSingleton = hasSharedInstance(type)
    let shortest = instanceSpans.min() ?? (isSingleton ? .immortal : .mortal)

    if shortest == .mortal {
      // A controller's other instances are mostly stand-ins, as for restoring a window.
      let hasLastingInstance = zip(constructions, createdSpans).contains { construction, span in
        // One lasting `UIHostingController` says little about the app's others.
        let isKept = construction.property != nil && type.kind == .class
        return span == .immortal || span == .doubtful && isKept
      }
      let isLastingController =
        hasLastingInstance && type.inherits(anyOf: FrameworkClasses.controllers)
      let mayLast =
        isSingleton || isRoot(type) || isLastingController || unusedCode.isNeverCreated(type)
        || constructions.contains(where: isRegisteredForGood)
      return mayLast ? .doubtful : .mortal
    }
    if hasPublicInitializer(type) { return .doubtful }
    // An author who writes a `deinit` for a part of another object expects it to run.
    let isPart = constructions.contains {
      !$0.point.function.isStatic && $0.property?.isStatic != true
    }
    return isPart && type.members[.deinitializer] != nil ? .doubtful : shortest
  }

  /// Whether a function is part of the app, and not of its tests, its mocks or its previews.
  private func runsInApp(_ function: Function) -> Bool {
    guard !function.file.isTest, function.name != FrameworkClasses.previews else { return false }
    guard let owner = function.owner else { return true }
    return !Language.isMock(type: analysis.project.spelling(of: owner))
  }

  /// The span of each instance of a class that a nib makes.
  private func spansInNibs(of type: TypeEntity, isCreatedByCode: Bool) -> [Span] {
    // A view in a nib with no controller is most likely what the view's own initialiser loads.
    let loadsItself =
      isCreatedByCode && type.isView && !type.inherits(anyOf: FrameworkClasses.cells)
    return nibOwners[type, default: []].map { owner in
      guard let owner else { return loadsItself ? .doubtful : .mortal }
      // An owner that lasts may still load its nib more than once.
      return min(span(of: owner), .doubtful)
    }
  }

  private func isImmortalByDeclaration(_ type: TypeEntity) -> Bool {
    declaredImmortal.contains(type.name)
      || type.declaration?.fact.traits.contains(.main) == true
      || type.lineage.contains { FrameworkClasses.immortal.contains($0.name) }
  }

  /// Whether a class's instance is most likely the root controller of the app's window.
  private func isRoot(_ type: TypeEntity) -> Bool {
    type.inherits(anyOf: FrameworkClasses.rootControllers) || initialControllers.contains(type)
  }

  /// Code outside the project can then make instances too.
  private func hasPublicInitializer(_ type: TypeEntity) -> Bool {
    type.members[.initializer]?.functions.contains { $0.fact.traits.contains(.public) } == true
  }

  private func hasSharedInstance(_ type: TypeEntity) -> Bool {
    type.members.values.contains { members in
      members.properties.contains { isSharedInstance($0, of: type) }
        || members.functions.contains(where: givesSharedInstance)
    }
  }

  private func isSharedInstance(_ property: Property, of type: TypeEntity) -> Bool {
    guard property.isStatic, analysis.type(of: property).nominal === type else { return false }
    return Language.sharedPrefixes.contains(
      where: analysis.project.spelling(of: property).hasPrefix)
  }

  /// A class method may get its instance in ways that are not followed, but its name tells.
  private func givesSharedInstance(_ method: Function) -> Bool {
    guard method.isStatic else { return false }
    let name = analysis.project.spelling(of: method.name)
    let isSelectorWithoutArguments = method.fact.selector == method.name
    if name.hasPrefix("shared") { return true }
    return isSelectorWithoutArguments && (name.hasPrefix("standard") || name == "instance")
  }

  // MARK: Instances

  /// A new object lasts as long as its holder, if it is stored once and never taken out.
  private func span(of construction: Construction) -> Span {
    if let property = construction.property {
      let isCleared = clearedProperties[property.name, default: []].contains(where: property.mayBe)
      guard property.strength == .strong, !isCleared else { return .mortal }
      if property.isStatic { return .immortal }
    }
    let function = construction.point.function
    if construction.isReturned, construction.property == nil {
      return span(ofResultOf: construction)
    }
    let isInitialValue = function.kind == .initialValue && !construction.point.isDeferred
    if isInitialValue, function.isStatic { return .immortal }
    let isLazyGetter = function.file.isObjectiveC && construction.property?.name == function.name
    let isStoredInSetUp = construction.property != nil && setUpCode.runsOnce(function)
    let isStoredOnce = isInitialValue || isLazyGetter || isStoredInSetUp
    let ownerSpan = function.owner.map(span(ofPartsOf:)) ?? .mortal
    if isStoredOnce, ownerSpan != .mortal { return ownerSpan }
    if setUpCode.isAtLaunch(construction.point) { return .doubtful }
    if setUpCode.makesSharedInstance(construction.point) { return .doubtful }
    if lastingClass(setUpAt: construction.point) != nil { return .doubtful }
    return mayBeMadeOnce(construction) ? min(ownerSpan, .doubtful) : .mortal
  }

  /// The system can discard a scene, but most apps have just one, which stays until they end.
  private func span(ofPartsOf owner: TypeEntity) -> Span {
    max(
      span(of: owner), owner.inherits(anyOf: FrameworkClasses.sceneDelegates) ? .doubtful : .mortal)
  }

  /// Whether a new object stays with its maker, unless the code that makes it runs again.
  ///
  /// An app's coordinator makes the next coordinator in that way, and a tab controller its tabs.
  private func mayBeMadeOnce(_ construction: Construction) -> Bool {
    let point = construction.point
    guard !point.block.isInLoop, let owner = point.function.owner else { return false }
    guard let property = construction.property else {
      return owner.inherits(anyOf: FrameworkClasses.rootControllers) && !point.isDeferred
        && setUpCode.runsOnce(point.function)
    }
    let type = analysis.type(of: property)
    guard property.owner?.isRelated(to: owner) == true, !type.isCollection else { return false }
    // As in `if panel == nil { panel = Panel() }`.
    if isAfterTestForNil(point, of: property) { return true }
    // Screens come and go, and each new one replaces the last.
    let isScreen = type.nominal?.inherits(anyOf: FrameworkClasses.controllers) == true
    return !isScreen && analysis.usage.releases.storeCounts[property] == 1
      && setUpCode.calls(reaching: point.function).count == 1
  }

  /// Whether code is under some condition, in a function that has read a property before.
  private func isAfterTestForNil(_ point: ProgramPoint, of property: Property) -> Bool {
    guard point.block.isConditional else { return false }
    let reads = firstReads(in: point.function)
    let variable = Name("_" + analysis.project.spelling(of: property))
    return [property.name, variable].compactMap { reads[$0] }.contains { $0 < point.position }
  }

  /// Where a function first reads each member.
  private func firstReads(in function: Function) -> [Name: Position] {
    if let known = firstReadsByFunction[function] { return known }
    var reads: [Name: Position] = [:]
    for instruction in function.file.facts.instructions[function.fact.body.range] {
      guard case .member(let name, _) = instruction.operation, reads[name] == nil else { continue }
      reads[name] = instruction.position
    }
    firstReadsByFunction[function] = reads
    return reads
  }

  /// What a factory makes lasts as long as the factory's callers keep it.
  private func span(ofResultOf construction: Construction) -> Span {
    let key = ObjectIdentifier(construction)
    if let known = resultSpans[key] { return known }
    resultSpans[key] = .mortal
    let calls = construction.factoryCalls.filter { !$0.point.function.file.isTest }
    var shortest = calls.map(span(of:)).min() ?? .mortal
    if setUpCode.mayHaveOtherCallers(construction.point.function) {
      shortest = min(shortest, .doubtful)
    }
    resultSpans[key] = shortest
    return shortest
  }

  /// Whether a method puts the new object in a static property, and nothing takes it out.
  private func isRegisteredForGood(_ construction: Construction) -> Bool {
    construction.property?.isStatic == true && construction.point.function.kind == .method
      && span(of: construction) == .immortal
  }
}
