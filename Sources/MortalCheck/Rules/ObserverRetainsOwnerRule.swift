import MortalReport

/// An observer or a message handler retains its owner, and is removed only in `deinit` or never.
enum ObserverRetainsOwnerRule: SourceRule {
  static let rule = Rule.observerRetainsOwner

  static func findings(in evidence: Evidence) -> [Finding] {
    let ofRegistrations = evidence.retainedOwners(by: .observer).map { owner in
      let name = evidence.project.spelling(of: owner.type)
      let removal = Fix.Change(
        .endWork, at: owner.registration.point.location,
        advice: "remove the observer when the work ends, and not in deinit")
      return finding(
        "an observer keeps \(name) alive, and is never removed" + owner.unreachableReleases.remark,
        at: owner.blamed.point.location, chain: evidence.chain(to: owner),
        fix: Fix(.captureSelfWeakly(in: owner), removal), doubt: owner.doubt)
    }
    let ofCycles = findings(ofCyclesIn: evidence, subject: "an observer") { site in
      [
        Fix.Change(.restructure, at: site, advice: "add a handler that refers to the owner weakly"),
        Fix.Change(.endWork, at: site, advice: "remove it when the work ends"),
      ]
    }
    return ofRegistrations + ofCycles
  }
}
