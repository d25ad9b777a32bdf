import MortalReport

/// A finding, with what only the check itself needs to know about it.
struct SourceFinding: Sendable {
  var finding: Finding
  /// The change that `--fix` may make.
  var repair: RepairDecision = .failure(.noEdit)
  var isOnlyInTests = false

  var obstacle: Obstacle? {
    if case .failure(let obstacle) = repair { obstacle } else { nil }
  }
}

/// One rule of `mortal check`.
protocol SourceRule {
  static var rule: Rule { get }
  static func findings(in evidence: Evidence) -> [SourceFinding]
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
  /// Creates a finding of this rule. A finding with a doubt is only suspect, and is not repaired.
  static func finding(
    _ statement: String, at site: SourceLocation, chain: Chain, fix: Fix,
    confidence: Confidence = .probable, doubt: Doubt? = nil,
    repair: @autoclosure () -> RepairDecision = .failure(.noEdit)
  ) -> SourceFinding {
    let finding = Finding(
      rule: rule, confidence: doubt == nil ? confidence : .suspect, statement: statement, at: site,
      chain: chain, fix: fix, doubt: doubt?.text)
    return SourceFinding(
      finding: finding, repair: doubt == nil ? repair() : .failure(.suspect),
      isOnlyInTests: doubt?.isAboutTests == true)
  }

  /// Creates the finding for a cycle. A baseline knows it by any loop with the same cause.
  static func finding(
    _ statement: String, for cycle: Cycle, in evidence: Evidence, fix: Fix,
    repair: @autoclosure () -> RepairDecision
  ) -> SourceFinding {
    let site = cycle.blamed.property?.site.location ?? cycle.blamed.point.location
    let links = evidence.chains.links(cycle.steps)
    var found = finding(
      statement + cycle.unreachableReleases.remark, at: site, chain: .loop(links), fix: fix,
      confidence: cycle.confidence, doubt: cycle.doubt, repair: repair())
    var shapes: Set = [cycle.steps.map(\.point.site)]
    for variant in cycle.variants where shapes.insert(variant.steps.map(\.point.site)).inserted {
      let chain = Chain.loop(evidence.chains.links(variant.steps))
      found.finding.accept(fingerprintsOf: finding("", at: site, chain: chain, fix: fix).finding)
    }
    return found
  }

  /// The findings for the cycles whose framework row asks for this rule.
  ///
  /// - Parameters:
  ///   - subject: What the owner has, as in `a timer`.
  ///   - changes: The fix at a given place, for a cycle in which no closure is to blame.
  static func findings(
    ofCyclesIn evidence: Evidence, subject: String, changes: (ProgramPoint) -> [Fix.Change]
  ) -> [SourceFinding] {
    evidence.cycles.filter { $0.rule == rule }.map { cycle in
      let owner = evidence.chains.links(cycle.steps)[0].shortHolder
      var subject = subject
      var fix = Fix(changes(cycle.blamed.point))
      if cycle.blamed.isClosure {
        fix = Fix(.weakenCaptures(of: cycle, in: evidence.project))
        // The timer or the observer is then the only object on the loop.
        if cycle.steps.count(where: { $0.holder != nil }) == 1 { subject = "a handler" }
      }
      let place = evidence.chains.lastProperty(in: cycle.steps).map { " in \($0)" } ?? ""
      return finding(
        "\(owner) owns \(subject)\(place) that keeps \(owner) alive", for: cycle, in: evidence,
        fix: fix,
        repair: evidence.repairs.repair(of: cycle))
    }
  }

  /// The findings for the work of one kind that schedules itself for ever.
  static func findings(ofRescheduledWorkIn evidence: Evidence, areTasks: Bool) -> [SourceFinding] {
    let owners = evidence.rescheduledOwners().filter {
      ($0.registration.row.holder == .system(.task)) == areTasks
    }
    return owners.map { owner in
      let name = evidence.project.spelling(of: owner.type)
      let method = evidence.project.spelling(of: owner.registration.point.function)
      let stop = Fix.Change(
        .restructure, at: owner.registration.point.location,
        advice: "add a condition that stops the repetition")
      return finding(
        "\(method) schedules itself for ever, and so keeps \(name) alive"
          + owner.unreachableReleases.remark,
        at: owner.blamed.point.location, chain: evidence.chain(to: owner),
        fix: Fix(.weakenCapture(in: owner.steps, project: evidence.project), stop),
        doubt: owner.doubt, repair: evidence.repairs.repair(ofPath: owner.steps, to: owner.type))
    }
  }
}

extension Evidence {
  /// The path from the system to a retained owner.
  func chain(to owner: RetainedOwner) -> Chain {
    .path(chains.links(owner.steps), to: project.spelling(of: owner.type))
  }

  /// As in `the repeating timer in Clock.timer`, or `a repeating timer` if no property has it.
  func describe(_ registration: Registration, as article: String, _ noun: String) -> String {
    guard let handle = registration.handles.first else { return "\(article) \(noun)" }
    return "the \(noun) in \(chains.qualifiedName(of: handle))"
  }
}
