/// Tells which classes' instances are meant to last as long as the process.
final class Lifetimes {
  enum Span: Comparable {
    case mortal
    /// Some of its instances last, or all do although it has a `deinit`.
    case doubtful
    case immortal
  }

  private let analysis: Analysis
  /// The classes that the configuration names, and those that a main nib makes.
  private let declared: Set<Name>
  /// The properties that something is ever taken out of.
  private let cleared: [Name: [Property]]
  /// For each object that a nib makes, by its class, the class of its owner if that is known.
  private var nibOwners: [TypeEntity: [TypeEntity?]] = [:]
  private var known: [TypeEntity: Span] = [:]

  init(analysis: Analysis, nibs: [ProjectNib], immortal: Set<Name>) {
    (self.analysis, declared) = (analysis, immortal.union(nibs.flatMap(\.immortalClasses)))
    for nib in nibs {
      let owner = nib.nib.owner.flatMap { nib.type(of: $0.index) }
      for object in nib.nib.objects where object.role == .object {
        let isCell = object.isPrototype || object.stockClass.contains("Cell")
        for type in nib.classes[object.index] {
          nibOwners[type, default: []].append(isCell ? nil : owner)
        }
      }
    }
    let removals = analysis.usage.releases.filter {
      $0.verb == Usage.clearing || Language.removals.contains($0.verb)
    }
    cleared = Dictionary(grouping: Set(removals.compactMap(\.property)), by: \.name)
  }

  func span(of type: TypeEntity) -> Span {
    if let span = known[type] { return span }
    known[type] = .mortal
    let span = decide(type)
    known[type] = span
    return span
  }

  private func decide(_ type: TypeEntity) -> Span {
    if declared.contains(type.name) || type.declaration?.fact.traits.contains(.main) == true
      || type.lineage.contains(where: { FrameworkClasses.immortal.contains($0.name) })
    {
      return .immortal
    }
    let made = ([type] + type.descendants).flatMap { analysis.usage.constructions[$0] ?? [] }
      .filter { !$0.moment.function.file.isTest }
    // An owner that lasts may still load its nib more than once.
    let loaded = nibOwners[type, default: []].map { min($0.map(span(of:)) ?? .mortal, .doubtful) }
    let spans = made.map(span(of:)) + loaded
    let isShared = hasSharedInstance(type)
    let least = spans.min() ?? (isShared ? .immortal : .mortal)
    if least == .mortal || isOpenToClients(type) {
      let isRegistered = made.contains {
        $0.property?.isStatic == true && $0.moment.function.fact.kind == .method
          && span(of: $0) == .immortal
      }
      return isShared || isRegistered || least != .mortal ? .doubtful : .mortal
    }
    // An author who writes a `deinit` expects it to run.
    let isPart = made.contains { !$0.moment.function.isStatic && $0.property?.isStatic != true }
    return isPart && type.members["deinit"] != nil ? .doubtful : least
  }

  /// Whether code outside the project can make instances.
  private func isOpenToClients(_ type: TypeEntity) -> Bool {
    type.members[.initializer]?.functions.contains { $0.fact.traits.contains(.public) } == true
  }

  /// A new object lasts as long as what it is put in, if that happens once and is never undone.
  private func span(of construction: Usage.Construction) -> Span {
    let function = construction.moment.function
    let isInitialValue = function.fact.kind == .initialValue && !construction.moment.isDeferred
    if let property = construction.property {
      guard property.fact.strength == .strong,
        !cleared[property.name, default: []].contains(where: property.mayBe)
      else { return .mortal }
      if property.isStatic { return .immortal }
    }
    guard isInitialValue || construction.property != nil && runsOnce(function) else {
      return .mortal
    }
    return function.isStatic && isInitialValue
      ? .immortal : function.owner.map(span(of:)) ?? .mortal
  }

  /// Whether a function runs at most once for each instance.
  func runsOnce(_ function: Function, depth: Int = 0) -> Bool {
    if function.fact.kind == .initializer || function.fact.kind == .topLevelCode
      || FrameworkClasses.setUpMethods.contains(function.name)
    {
      return true
    }
    guard function.calls.count == 1, depth < 8, let call = function.calls.first else {
      return false
    }
    return !call.isDeferred && runsOnce(call.function, depth: depth + 1)
  }

  /// Objective-C's class methods have no known result, so only their names can tell.
  private func givesSharedInstance(_ method: Function) -> Bool {
    let name = analysis.project.spelling(of: method.name, in: method.file)
    return name.hasPrefix("shared")
      || name.hasPrefix("standard") && method.fact.selector == method.name
  }

  private func hasSharedInstance(_ type: TypeEntity) -> Bool {
    type.members.values.contains { members in
      members.properties.contains {
        $0.isStatic && analysis.type(of: $0).nominal === type
          && Language.sharedPrefixes.contains(where: analysis.project.spelling(of: $0).hasPrefix)
      }
        || members.functions.contains {
          $0.isStatic && givesSharedInstance($0)
        }
    }
  }
}
