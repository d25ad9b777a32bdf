/// A strong property that looks like a reference to its holder's owner, and is on no known cycle.
///
/// It leaks as soon as that owner keeps the holder, which may happen in code that was not followed.
struct StrongDelegate {
  let property: Property
  /// The class that puts itself in the property, or `nil` if no class is seen to do that.
  let client: TypeEntity?
}

extension Evidence {
  func strongDelegates() -> [StrongDelegate] {
    // A property on a cycle is reported with that cycle, unless some code breaks the cycle.
    let subgraphs = analysis.cyclicSubgraphs.filter { !$0.function.file.isTest }
    var seen = Set(subgraphs.flatMap(\.edges.steps).compactMap(\.property))
    var delegates: [StrongDelegate] = []
    for handover in analysis.handovers {
      let property = handover.property
      guard !seen.contains(property),
        !handover.type.isOfTests,
        lifetimes.span(of: handover.type) == .mortal,
        Language.refersToOwner(project.spelling(of: property))
          || refersToScreen(property, of: handover.type)
      else { continue }
      seen.insert(property)
      delegates.append(StrongDelegate(property: property, client: handover.type))
    }
    // A client that lasts as long as the app loses nothing by a strong reference.
    seen.formUnion(analysis.handovers.lazy.filter { !$0.type.isOfTests }.map(\.property))
    for property in project.types.lazy.flatMap(\.storedProperties) where isDelegate(property) {
      guard seen.insert(property).inserted else { continue }
      delegates.append(StrongDelegate(property: property, client: nil))
    }
    return delegates.filter { couldBeWeak($0.property) }
  }

  /// Whether a controller gives itself to a helper. A helper seldom owns the screen that it serves.
  private func refersToScreen(_ property: Property, of client: TypeEntity) -> Bool {
    client.inherits(anyOf: FrameworkClasses.viewControllers) && property.owner?.kind == .class
  }

  /// Whether a property's name and type make it a delegate, whoever sets it.
  ///
  /// Unless its type is named like a delegate too, it counts only in a library's interface.
  private func isDelegate(_ property: Property) -> Bool {
    guard property.owner?.kind == .class, property.strength == .strong, !property.isOutlet,
      property.fact.traits.isDisjoint(with: [.constant, .readOnly, .instanceVariable, .lazy]),
      case let name = project.spelling(of: property), Language.isDelegate(name),
      let type = analysis.type(of: property).nominal
    else { return false }
    let isNamedLikeProtocol = project.spelling(of: type).hasSuffix("Delegate")
    if isNamedLikeProtocol { return type.kind == .protocol || type.kind == .external }
    let isVisible =
      property.fact.traits.contains(.public)
      || property.file.isObjectiveC && property.file.facts.instructions.isEmpty
    let isNeverSet = analysis.usage.releases.storeCounts[property] == nil
    return type.kind == .protocol && isVisible && isNeverSet
  }

  /// Whether a property is strong, never owns its object, and is never cleared.
  private func couldBeWeak(_ property: Property) -> Bool {
    property.isStored && property.strength == .strong && !property.isStatic && !property.file.isTest
      && counting.retains(property) && !analysis.type(of: property).isCollection
      && !analysis.usage.releases.owningProperties.contains(property)
      && !releases.isCleared(property)
  }
}

extension TypeEntity {
  fileprivate var isOfTests: Bool { declaration?.file.isTest != false }
}
