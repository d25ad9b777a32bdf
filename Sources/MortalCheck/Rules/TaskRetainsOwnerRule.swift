import MortalReport

/// A task that never ends by itself holds its owner, and is cancelled only in `deinit` or never.
enum TaskRetainsOwnerRule: SourceRule {
  static let rule = Rule.taskRetainsOwner

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.retainedOwners(by: .task).compactMap { owner in
      guard let loop = owner.registration.loop else { return nil }
      let name = evidence.project.spelling(of: owner.type)
      let advice =
        "capture [weak self], and hold it strongly only inside the loop at \(loop.point.shortText)"
      return finding(
        "a task keeps \(name) alive all through an endless loop" + owner.unreachableReleases.remark,
        at: owner.blamed.point.location, chain: evidence.chain(to: owner),
        fix: Fix(.captureSelfWeakly(in: owner, advice: advice)),
        doubt: doubt(about: loop, of: owner) ?? owner.doubt)
    }
  }

  private static func doubt(about loop: EndlessLoop, of owner: RetainedOwner) -> String? {
    // A `deinit` that cancels the task shows that its author does not expect the loop to end.
    guard owner.unreachableReleases.inDeinit == nil else { return nil }
    if loop.duration == .unknown { return "the loop's sequence may end by itself" }
    return loop.mayThrow ? "an error may end the loop" : nil
  }
}
