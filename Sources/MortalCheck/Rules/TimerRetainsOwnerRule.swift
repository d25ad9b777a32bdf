import MortalReport

/// A repeating timer or a display link retains its owner, and is stopped only in `deinit` or never.
enum TimerRetainsOwnerRule: SourceRule {
  static let rule = Rule.timerRetainsOwner

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    let ofRegistrations = evidence.retainedOwners(by: .timer).map { owner in
      let name = evidence.project.spelling(of: owner.type)
      let timer = evidence.describe(owner.registration, as: "a", "repeating timer")
      var changes = [stop(owner.registration.row, at: owner.registration.point)]
      if owner.steps.contains(where: \.isClosure) {
        changes.insert(.weakenCapture(in: owner.steps, project: evidence.project), at: 0)
      }
      return finding(
        "\(timer) keeps \(name) alive, and is never stopped" + owner.unreachableReleases.remark,
        at: owner.blamed.point.location, chain: evidence.chain(to: owner), fix: Fix(changes),
        doubt: owner.doubt, repair: evidence.repairs.repair(ofPath: owner.steps, to: owner.type))
    }
    let ofCycles = findings(ofCyclesIn: evidence, subject: "a timer") {
      [.endWork("cancel the timer", at: $0)]
    }
    return ofRegistrations + ofCycles + findings(ofRescheduledWorkIn: evidence, areTasks: false)
  }

  private static func stop(_ row: FrameworkRow, at point: ProgramPoint) -> Fix.Change {
    let verb = row.releasingCalls.contains(FrameworkCalls.cancel) ? "cancel" : "invalidate"
    return .endWork("\(verb) the timer", at: point)
  }
}
