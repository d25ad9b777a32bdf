import MortalReport

/// An owner hands itself to something that it owns, which holds it strongly.
enum StrongBackReferenceRule: SourceRule {
  static let rule = Rule.strongBackReference

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.cycles.compactMap { cycle in
      guard cycle.rule == nil, let property = cycle.blamed.property else { return nil }
      let links = evidence.chains.links(cycle.steps)
      let owner = links[0].shortHolder
      let backReference = links[links.count - 1]
      return finding(
        "\(backReference.holder).\(backReference.via) strongly refers back to its owner, \(owner)"
          + cycle.unreachableReleases.remark,
        at: property.site.location, chain: .loop(links), fix: fix(for: property, in: evidence),
        confidence: cycle.confidence, doubt: cycle.doubt)
    }
  }

  private static func fix(for property: Property, in evidence: Evidence) -> Fix {
    let name = evidence.project.spelling(of: property)
    func change(_ action: Fix.Action, _ advice: String) -> Fix.Change {
      Fix.Change(action, name, at: property.site.location, advice: advice)
    }
    if evidence.analysis.type(of: property).isCollection {
      return Fix(
        change(.restructure, "hold the elements of \(name) weakly"),
        change(.removeElement, "remove the owner when the work ends"))
    }
    return Fix(
      change(.declareWeak, "declare \(name) weak"),
      change(.clear, "set it to nil when the work ends"))
  }
}
