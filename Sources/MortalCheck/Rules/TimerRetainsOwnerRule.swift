import MortalReport

/// A repeating timer or a display link retains its owner, and is stopped only in `deinit` or never.
enum TimerRetainsOwnerRule: SourceRule {
  static let rule = Rule.timerRetainsOwner

  static func findings(in evidence: Evidence) -> [Finding] {
    let ofRegistrations = evidence.retainedOwners(by: .timer).map { owner in
      let name = evidence.project.spelling(of: owner.type)
      var changes = [invalidation(at: owner.registration.point.location)]
      if owner.steps.contains(where: \.isClosure) {
        changes.insert(.captureSelfWeakly(in: owner), at: 0)
      }
      return finding(
        "a repeating timer keeps \(name) alive, and is never stopped"
          + owner.unreachableReleases.remark,
        at: owner.blamed.point.location, chain: evidence.chain(to: owner), fix: Fix(changes),
        doubt: owner.doubt)
    }
    let ofCycles = findings(ofCyclesIn: evidence, subject: "a timer") { [invalidation(at: $0)] }
    return ofRegistrations + ofCycles
  }

  private static func invalidation(at site: SourceLocation) -> Fix.Change {
    Fix.Change(
      .endWork, at: site, advice: "invalidate the timer when the work ends, and not in deinit")
  }
}
