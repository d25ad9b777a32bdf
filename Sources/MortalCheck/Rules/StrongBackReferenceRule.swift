import MortalReport

/// An owner hands itself to something that it owns, which keeps it strongly.
enum StrongBackReferenceRule: CheckRule {
  static let rule = Rule.strongBackReference

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.cycles.compactMap { cycle in
      guard cycle.rule == nil, !ClosureCycleRule.isOfClosure(cycle),
        let property = cycle.last.property
      else { return nil }
      let chain = evidence.chain(cycle.steps)
      let (owner, back) = (chain[0].shortHolder, chain[chain.count - 1])
      let isCollection = evidence.analysis.type(of: property).isCollection
      return finding(
        "\(back.holder).\(back.via) strongly refers back to its owner, \(owner)"
          + evidence.remark(on: cycle.vainReleases),
        at: property.place.location, chain: chain,
        fix: isCollection
          ? "hold the elements of \(back.via) weakly, or remove the owner when the work ends"
          : "declare \(back.via) weak, or set it to nil when the work ends",
        confidence: evidence.confidence(of: cycle.steps), doubt: cycle.doubt)
    }
  }
}
