import MortalReport

/// An owner hands itself to something that it owns, which holds it strongly.
enum StrongBackReferenceRule: SourceRule {
  static let rule = Rule.strongBackReference

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    let ofDelegates = evidence.strongDelegates().map { finding(for: $0, in: evidence) }
    return findingsOfCycles(in: evidence) + ofDelegates
  }

  private static func findingsOfCycles(in evidence: Evidence) -> [SourceFinding] {
    evidence.cycles.compactMap { cycle in
      guard cycle.rule == nil, cycle.blamed.property != nil || cycle.blamed.frameworkField != nil
      else { return nil }
      let links = evidence.chains.links(cycle.steps)
      let owner = links[0].shortHolder
      let backReference = links[links.count - 1]
      return finding(
        "\(backReference.holder).\(backReference.via) strongly refers back to its owner, \(owner)",
        for: cycle, in: evidence,
        fix: fix(for: cycle.blamed, named: backReference.via, in: evidence),
        repair: evidence.repairs.repair(ofBackReference: cycle))
    }
  }

  private static func finding(for delegate: StrongDelegate, in evidence: Evidence) -> SourceFinding
  {
    let property = delegate.property
    let name = evidence.chains.qualifiedName(of: property)
    let link = evidence.chains.link(through: property)
    let client = delegate.client.map(evidence.project.spelling(of:))
    let statement =
      client.map { "\(name) is strong, and \($0) stores itself there" }
      ?? "\(name) is strong, so it leaks any delegate that owns the \(link.holder)"
    let doubt: Doubt =
      client.map { "no code was found by which \($0) keeps the \(link.holder)" }
      ?? "no code was found that stores an owner in this property"
    return finding(
      statement, at: property.site.location, chain: .path([link], to: client ?? "its delegate"),
      fix: Fix(.declareWeak(property, in: evidence.analysis)), doubt: doubt)
  }

  private static func fix(for step: Step, named name: String, in evidence: Evidence) -> Fix {
    func change(_ action: Fix.Action, _ advice: String) -> Fix.Change {
      Fix.Change(
        action, name, at: step.property?.site.location ?? step.point.location, advice: advice)
    }
    let clearing = change(.clear, "set \(name) to nil when the work ends")
    guard let property = step.property else {
      return Fix(
        clearing, change(.restructure, "give it an object that refers to the owner weakly"))
    }
    if evidence.analysis.type(of: property).isCollection {
      return Fix(
        change(.restructure, "hold the elements of \(name) weakly"),
        change(.removeElement, "remove the owner when the work ends"))
    }
    // Nothing else would keep a part that its owner has made.
    if evidence.analysis.usage.releases.partProperties.contains(property) { return Fix(clearing) }
    return Fix(
      .declareWeak(property, in: evidence.analysis),
      change(.clear, "set it to nil when the work ends"))
  }
}
