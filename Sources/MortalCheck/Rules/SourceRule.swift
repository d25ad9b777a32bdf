import MortalReport

/// One rule of `mortal check`.
protocol SourceRule {
  static var rule: Rule { get }
  static func findings(in evidence: Evidence) -> [Finding]
}

enum SourceRules {
  /// Every rule, in the order in which the manual lists them.
  static var all: [any SourceRule.Type] {
    [
      ClosureCycleRule.self, StrongBackReferenceRule.self, TimerRetainsOwnerRule.self,
      ObserverRetainsOwnerRule.self, TaskRetainsOwnerRule.self, SessionRetainsDelegateRule.self,
      UnsafeReferenceRule.self, OutletMissingPropertyRule.self, OutletUnconnectedRule.self,
      OutletWeakSoleOwnerRule.self, OutletCycleRule.self, TopLevelLeakRule.self,
      ActionMissingRule.self,
    ]
  }
}

extension Rule {
  /// The rules of `mortal check`.
  package static let ofSource = SourceRules.all.map { $0.rule }
}

extension SourceRule {
  /// Creates a finding of this rule. A finding with a doubt is only suspect.
  static func finding(
    _ statement: String, at site: SourceLocation, chain: Chain, fix: Fix,
    confidence: Confidence = .probable, doubt: String? = nil
  ) -> Finding {
    Finding(
      rule: rule, confidence: doubt == nil ? confidence : .suspect, statement: statement, at: site,
      chain: chain, fix: fix, doubt: doubt)
  }

  /// The findings for the cycles whose framework row asks for this rule.
  ///
  /// - Parameters:
  ///   - subject: What the owner has, as in `a timer`.
  ///   - changes: The fix at a given place, for a cycle in which no closure is to blame.
  static func findings(
    ofCyclesIn evidence: Evidence, subject: String, changes: (SourceLocation) -> [Fix.Change]
  ) -> [Finding] {
    evidence.cycles.filter { $0.rule == rule }.map { cycle in
      let links = evidence.chains.links(cycle.steps)
      let site = cycle.blamed.point.location
      var subject = subject
      var fix = Fix(changes(site))
      if cycle.blamed.isClosure {
        let captured = links[links.count - 1].via
        let advice = "capture [weak \(captured)] in the closure"
        fix = Fix(Fix.Change(.captureWeakly, captured, at: site, advice: advice))
        // The timer or the observer is then the only object on the loop.
        if cycle.steps.count(where: { $0.holder != nil }) == 1 { subject = "a handler" }
      }
      return finding(
        "\(links[0].shortHolder) owns \(subject) that keeps it alive"
          + cycle.unreachableReleases.remark,
        at: site, chain: .loop(links), fix: fix, doubt: cycle.doubt)
    }
  }
}

extension Evidence {
  /// The path from the system to a retained owner.
  func chain(to owner: RetainedOwner) -> Chain {
    .path(chains.links(owner.steps), to: project.spelling(of: owner.type))
  }
}

extension Fix.Change {
  /// - Parameter advice: The change in words, if it needs more than the usual ones.
  static func captureSelfWeakly(in owner: RetainedOwner, advice: String = "capture [weak self]")
    -> Fix.Change
  {
    let closure = owner.steps.last(where: \.isClosure) ?? owner.blamed
    return Fix.Change(.captureWeakly, "self", at: closure.point.location, advice: advice)
  }
}
