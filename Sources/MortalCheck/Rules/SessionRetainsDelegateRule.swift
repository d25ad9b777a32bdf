import MortalReport

/// A `URLSession` keeps its delegate, and is invalidated only in that one's `deinit` or never.
enum SessionRetainsDelegateRule: CheckRule {
  static let rule = Rule.sessionRetainsDelegate

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.captives(of: .session).map { captive in
      finding(
        "a URLSession keeps \(captive.owner) alive, and is never invalidated\(captive.remark)",
        at: captive.registration.moment.place.location, chain: captive.chain, target: captive.owner,
        fix: "call finishTasksAndInvalidate() on the session when the work ends, and not in deinit",
        doubt: captive.doubt)
    }
  }
}
