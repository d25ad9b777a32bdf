import MortalReport

/// A `URLSession` retains its delegate, and is invalidated only in `deinit` or never.
enum SessionRetainsDelegateRule: SourceRule {
  static let rule = Rule.sessionRetainsDelegate

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    evidence.retainedOwners(by: .session).map { owner in
      let name = evidence.project.spelling(of: owner.type)
      let session = evidence.describe(owner.registration, as: "a", "URLSession")
      let point = owner.registration.point
      let action =
        point.function.file.isObjectiveC
        ? "send finishTasksAndInvalidate to the session"
        : "call finishTasksAndInvalidate() on the session"
      // A separate delegate does not keep the session's owner, whose `deinit` is then in time.
      let change =
        owner.master == nil
        ? Fix.Change.endWork(action, at: point)
        : Fix.Change(.endWork, at: point.location, advice: action + " when its owner is freed")
      return finding(
        "\(session) keeps \(name) alive, and is never invalidated"
          + owner.unreachableReleases.remark,
        at: point.location, chain: evidence.chain(to: owner), fix: Fix(change), doubt: owner.doubt,
        repair: .failure(.timing))
    }
  }
}
