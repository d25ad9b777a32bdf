import MortalReport

/// The holder of an `unowned` or unsafe reference can outlive the object that it refers to.
enum UnsafeReferenceRule: CheckRule {
  static let rule = Rule.unsafeReference

  static func findings(in evidence: Evidence) -> [Finding] {
    var seen: Set<Place> = []
    return evidence.analysis.holds.compactMap { hold in
      guard !hold.isStrong, let last = hold.steps.last, canOutlive(hold, in: evidence),
        seen.insert(last.moment.place).inserted
      else { return nil }
      let (owner, project) = (evidence.project.spelling(of: hold.held), evidence.project)
      var chain = evidence.chain(hold.steps)
      guard let reference = chain.indices.last else { return nil }
      chain[reference].phrase += " (unowned)"
      let fix =
        last.isClosure
        ? "capture [weak \(chain[reference].via)] instead" : "declare \(chain[reference].via) weak"
      if case .global(let global) = hold.holder {
        let holder = global.owner.map(project.spelling(of:)) ?? "a global"
        let name = project.spelling(of: global)
        chain.insert(
          ChainLink(
            holder: holder, shortHolder: holder, via: name, phrase: ".\(name)",
            location: global.place.location),
          at: 0)
      }
      return finding(
        "an unowned reference to \(owner) can outlive it, and using it then crashes",
        at: last.moment.place.location, chain: chain, target: owner, fix: fix,
        doubt: doubt(about: hold, owner: owner, in: evidence))
    }
  }

  /// Since the object is free to die, even its `deinit` is in time to take the reference away.
  private static func canOutlive(_ hold: Analysis.Hold, in evidence: Evidence) -> Bool {
    if case .survivor = hold.holder { return true }
    guard evidence.lifetimes.span(of: hold.held) != .immortal,
      hold.steps.allSatisfy({ !$0.moment.function.file.isTest })
    else { return false }
    let scope = Releases.Scope(hold.steps, keeping: [])
    var undoing = evidence.releases.candidates(for: hold.steps, in: scope)
    if let registration = evidence.registration(of: hold) {
      if registration.isAwaited { return false }
      undoing += evidence.releases.candidates(for: registration, in: scope)
    }
    return !undoing.contains { evidence.releases.canRun($0, in: scope) }
  }

  private static func doubt(about hold: Analysis.Hold, owner: String, in evidence: Evidence)
    -> String?
  {
    if case .survivor = hold.holder { return nil }
    if evidence.lifetimes.span(of: hold.held) != .mortal {
      return "\(owner) may be meant to last for ever"
    }
    guard let registration = evidence.registration(of: hold) else { return nil }
    if evidence.mayBeStoppedElsewhere(registration) {
      return "its handle is passed on, and other code may stop it"
    }
    return hold.steps.last?.isClosure == true ? nil : "the work may never use that reference"
  }
}
