import MortalReport

/// A block observer or a message handler keeps its owner, and is removed only in `deinit` or never.
enum ObserverRetainsOwnerRule: CheckRule {
  static let rule = Rule.observerRetainsOwner

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.captives(of: .observer).map { captive in
      finding(
        "an observer keeps \(captive.owner) alive, and is never removed\(captive.remark)",
        at: captive.site, chain: captive.chain, target: captive.owner,
        fix: "capture [weak self], or remove the observer when the work ends, and not in deinit",
        doubt: captive.doubt)
    }
      + evidence.findings(
        ofCyclesFor: self, subject: "an observer",
        fix: "add a handler that refers to the owner weakly, or remove it when the work ends")
  }
}
