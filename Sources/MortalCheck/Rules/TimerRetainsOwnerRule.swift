import MortalReport

/// A repeating timer or a display link keeps its owner, and is stopped only in `deinit` or never.
enum TimerRetainsOwnerRule: CheckRule {
  static let rule = Rule.timerRetainsOwner

  static func findings(in evidence: Evidence) -> [Finding] {
    let stop = "invalidate the timer when the work ends, and not in deinit"
    return evidence.captives(of: .timer).map { captive in
      finding(
        "a repeating timer keeps \(captive.owner) alive, and is never stopped\(captive.remark)",
        at: captive.site, chain: captive.chain, target: captive.owner,
        fix: captive.steps.contains(where: \.isClosure) ? "capture [weak self], or \(stop)" : stop,
        doubt: captive.doubt)
    } + evidence.findings(ofCyclesFor: self, subject: "a timer", fix: stop)
  }
}
