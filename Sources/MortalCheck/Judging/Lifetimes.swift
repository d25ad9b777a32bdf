/// Tells which classes' instances are meant to last as long as the process.
final class Lifetimes {
  enum Span {
    case mortal
    /// It has a shared instance, and other instances are made too.
    case sometimesShared
    case immortal
  }

  private let analysis: Analysis
  /// The classes that the configuration names, and those that a main nib makes.
  private let declared: Set<Name>
  private var known: [TypeEntity: Span] = [:]

  init(analysis: Analysis, immortal: Set<Name>) { (self.analysis, declared) = (analysis, immortal) }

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
    let isShared = hasSharedInstance(type)
    guard made.allSatisfy({ lasts($0, type: type) }), !isOpenToClients(type) else {
      return isShared ? .sometimesShared : .mortal
    }
    return isShared || !made.isEmpty ? .immortal : .mortal
  }

  /// Whether code outside the project can make instances.
  private func isOpenToClients(_ type: TypeEntity) -> Bool {
    type.members[.initializer]?.functions.contains { $0.fact.traits.contains(.public) } == true
  }

  private func lasts(_ construction: Usage.Construction, type: TypeEntity) -> Bool {
    let function = construction.moment.function
    let isInitialValue =
      function.fact.kind == .initialValue && function.fact.traits.contains(.constant)
    guard let property = construction.property else {
      return isInitialValue && function.isStatic && !construction.moment.isDeferred
    }
    guard property.fact.strength == .strong, !isEverCleared(property) else { return false }
    if property.isStatic { return true }
    // An author who writes a `deinit` expects it to run.
    guard type.members["deinit"] == nil, let owner = function.owner,
      function.fact.kind == .initialValue || runsOnce(function)
    else { return false }
    return span(of: owner) == .immortal
  }

  private func isEverCleared(_ property: Property) -> Bool {
    analysis.usage.releases.contains { $0.property === property && $0.verb == Usage.clearing }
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
