import MortalReport

/// A task that never ends by itself holds its owner, and is cancelled only in `deinit` or never.
enum TaskRetainsOwnerRule: CheckRule {
  static let rule = Rule.taskRetainsOwner

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.captives(of: .task).compactMap { captive in
      guard let loop = captive.registration.loop else { return nil }
      // A deinit that cancels the task shows that its author does not expect it to end.
      let ending =
        loop.flow == .unknown
        ? "the loop's sequence may end by itself"
        : loop.mayThrow ? "an error may end the loop" : nil
      return finding(
        "a task keeps \(captive.owner) alive all through an endless loop\(captive.remark)",
        at: captive.site, chain: captive.chain, target: captive.owner,
        fix: "capture [weak self], and hold it strongly only inside the loop at "
          + loop.moment.place.shortText,
        doubt: (captive.remark.isEmpty ? ending : nil) ?? captive.doubt)
    }
  }
}
