import MortalReport

/// An observer, a message handler or a shared registry retains its owner, and nothing removes it.
enum ObserverRetainsOwnerRule: SourceRule {
  static let rule = Rule.observerRetainsOwner

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    let ofObservers = evidence.retainedOwners(by: .observer).map { finding(for: $0, in: evidence) }
    let ofCycles = findings(ofCyclesIn: evidence, subject: "an observer") { point in
      let site = point.location
      return [
        Fix.Change(.restructure, at: site, advice: "add a handler that refers to the owner weakly"),
        Fix.Change(.endWork, at: site, advice: "remove the handler when the work ends"),
      ]
    }
    let ofRegistries = evidence.registeredOwners().map { finding(for: $0, in: evidence) }
    let ofLists = evidence.growingContinuationLists().map {
      finding(forContinuationsIn: $0.property, addedAt: $0.point, in: evidence)
    }
    return ofObservers + ofCycles + ofRegistries + ofLists
  }

  private static func finding(for owner: RetainedOwner, in evidence: Evidence) -> SourceFinding {
    let name = evidence.project.spelling(of: owner.type)
    let observer = evidence.describe(owner.registration, as: "an", "observer")
    let removal = Fix.Change.endWork("remove the observer", at: owner.registration.point)
    // A helper does not keep its master, whose `deinit` is then in time.
    let fix =
      owner.master == nil
      ? Fix(.weakenCapture(in: owner.steps, project: evidence.project), removal)
      : Fix(
        Fix.Change(
          .endWork, at: owner.registration.point.location,
          advice: "remove the observer when its owner is freed"))
    return finding(
      "\(observer) keeps \(name) alive, and is never removed" + owner.unreachableReleases.remark,
      at: owner.blamed.point.location, chain: evidence.chain(to: owner), fix: fix,
      doubt: owner.doubt,
      repair: owner.master == nil
        ? evidence.repairs.repair(ofPath: owner.steps, to: owner.type) : .failure(.timing))
  }

  private static func finding(for owner: RegisteredOwner, in evidence: Evidence) -> SourceFinding {
    let chains = evidence.chains
    let name = evidence.project.spelling(of: owner.type)
    let lastMade = owner.steps.firstIndex { !$0.isRead } ?? 0
    let registry =
      chains.lastProperty(in: Array(owner.steps[...lastMade]))
      ?? chains.qualifiedName(of: owner.global)
    let statement =
      owner.grows
      ? "the shared \(registry) only grows, and keeps each \(name) alive"
      : "the shared \(registry) keeps \(name) alive, and is never cleared"
    var changes = [Fix.Change.endWork("remove the entry from \(registry)", at: owner.blamed.point)]
    if owner.steps.last?.isClosure == true {
      changes.insert(.weakenCapture(in: owner.steps, project: evidence.project), at: 0)
    }
    let links = [chains.link(through: owner.global)] + chains.links(owner.steps)
    return finding(
      statement + owner.unreachableReleases.remark, at: owner.blamed.point.location,
      chain: .path(links, to: name), fix: Fix(changes), doubt: owner.doubt,
      repair: evidence.repairs.repair(ofPath: owner.steps, to: owner.type))
  }

  private static func finding(
    forContinuationsIn list: Property, addedAt point: ProgramPoint, in evidence: Evidence
  ) -> SourceFinding {
    let name = evidence.project.spelling(of: list)
    var link = evidence.chains.link(through: list)
    link.phrase += "[…]"
    let advice = "remove each continuation from \(name) in its onTermination"
    return finding(
      "\(evidence.chains.qualifiedName(of: list)) only grows, and keeps each stream that it feeds",
      at: point.location, chain: .path([link], to: "a stream's continuation"),
      fix: Fix(Fix.Change(.removeElement, name, at: point.location, advice: advice)),
      doubt: point.function.file.isTest
        ? .onlyInTests : "the streams may be meant to live as long as the collection")
  }
}
