/// A strong property that looks like a reference to its holder's owner, and is on no known cycle.
///
/// It leaks as soon as that owner keeps the holder, which may happen in code that was not followed.
struct StrongDelegate {
  let property: Property
  /// The class that puts itself in the property, or `nil` if the project never sets the property.
  let client: TypeEntity?
}

extension Evidence {
  func strongDelegates() -> [StrongDelegate] {
    // A property on a cycle is reported with that cycle, unless some code breaks the cycle.
    var seen = Set(analysis.cyclicSubgraphs.flatMap(\.edges.steps).compactMap(\.property))
    var delegates: [StrongDelegate] = []
    for handover in analysis.handovers {
      let property = handover.property
      guard !seen.contains(property),
        handover.type.declaration?.file.isTest == false,
        lifetimes.span(of: handover.type) == .mortal,
        Language.refersToOwner(project.spelling(of: property))
          || refersToScreen(property, of: handover.type)
      else { continue }
      seen.insert(property)
      delegates.append(StrongDelegate(property: property, client: handover.type))
    }
    for property in project.types.lazy.flatMap(\.storedProperties) where isLeftToClients(property) {
      guard seen.insert(property).inserted else { continue }
      delegates.append(StrongDelegate(property: property, client: nil))
    }
    return delegates.filter { couldBeWeak($0.property) }
  }

  /// Whether a controller gives itself to a helper. A helper seldom owns the screen that it serves.
  private func refersToScreen(_ property: Property, of client: TypeEntity) -> Bool {
    client.inherits(anyOf: FrameworkClasses.viewControllers) && property.owner?.kind == .class
  }

  /// Whether a property is the delegate of a library's class, which only the library's users set.
  private func isLeftToClients(_ property: Property) -> Bool {
    let isVisible =
      property.fact.traits.contains(.public)
      || property.file.isObjectiveC && property.file.facts.instructions.isEmpty
    guard isVisible, property.owner?.kind == .class, !property.isOutlet,
      property.fact.traits.isDisjoint(with: [.constant, .readOnly, .instanceVariable]),
      analysis.usage.releases.storeCounts[property] == nil,
      Language.isDelegate(project.spelling(of: property))
    else { return false }
    return analysis.type(of: property).nominal?.kind == .protocol
  }

  /// Whether a property is strong, never owns its object, and is never cleared.
  private func couldBeWeak(_ property: Property) -> Bool {
    property.isStored && property.strength == .strong && !property.isStatic && !property.file.isTest
      && counting.retains(property) && !analysis.type(of: property).isCollection
      && !analysis.usage.releases.propertiesOfNewObjects.contains(property)
      && !releases.isCleared(property)
  }
}
