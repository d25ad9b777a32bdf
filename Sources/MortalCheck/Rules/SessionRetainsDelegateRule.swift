import MortalReport

/// A `URLSession` retains its delegate, and is invalidated only in `deinit` or never.
enum SessionRetainsDelegateRule: SourceRule {
  static let rule = Rule.sessionRetainsDelegate

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.retainedOwners(by: .session).map { owner in
      let name = evidence.project.spelling(of: owner.type)
      let site = owner.registration.point.location
      let advice =
        "call finishTasksAndInvalidate() on the session when the work ends, and not in deinit"
      return finding(
        "a URLSession keeps \(name) alive, and is never invalidated"
          + owner.unreachableReleases.remark,
        at: site, chain: evidence.chain(to: owner),
        fix: Fix(Fix.Change(.endWork, at: site, advice: advice)), doubt: owner.doubt)
    }
  }
}
