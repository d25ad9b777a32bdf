import MortalReport

/// A task never ends by itself, and holds its owner or more and more memory.
enum TaskRetainsOwnerRule: SourceRule {
  static let rule = Rule.taskRetainsOwner

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    let ofLoops = evidence.retainedOwners(by: .task).compactMap { finding(for: $0, in: evidence) }
    let ofListeners = evidence.uncancellableListeners().map {
      finding(forListener: $0, in: evidence)
    }
    let ofGroups = evidence.analysis.usage.work.undrainedGroups.map {
      finding(for: $0, in: evidence)
    }
    return ofLoops + findings(ofRescheduledWorkIn: evidence, areTasks: true) + ofListeners
      + ofGroups
  }

  private static func finding(for owner: RetainedOwner, in evidence: Evidence) -> SourceFinding? {
    guard let loop = owner.registration.loop else { return nil }
    // A loop with a way out is fine, unless its author counts on `deinit` to end it.
    if loop.hasJump, owner.unreachableReleases.inDeinit == nil { return nil }
    let name = evidence.project.spelling(of: owner.type)
    let task = evidence.describe(owner.registration, as: "a", "task")
    let closure = owner.steps.last(where: \.isClosure) ?? owner.blamed
    let advice =
      "capture [weak self], and unwrap self only inside the loop at \(loop.point.shortText)"
    return finding(
      "\(task) keeps \(name) alive during a loop that \(loop.hasJump ? "may never end" : "never ends")"
        + owner.unreachableReleases.remark,
      at: owner.blamed.point.location, chain: evidence.chain(to: owner),
      fix: Fix(Fix.Change(.captureWeakly, "self", at: closure.point.location, advice: advice)),
      doubt: owner.doubt?.isAboutTests == true
        ? owner.doubt : doubt(about: loop, of: owner) ?? owner.doubt)
  }

  private static func doubt(about loop: EndlessLoop, of owner: RetainedOwner) -> Doubt? {
    if loop.hasJump { return "the loop can also end by itself" }
    // A `deinit` that cancels the task shows that its author does not expect the loop to end.
    guard owner.unreachableReleases.inDeinit == nil else { return nil }
    if loop.duration == .unknown { return "the loop's sequence may end by itself" }
    return loop.mayThrow ? "an error may end the loop" : nil
  }

  private static func finding(forListener task: Registration, in evidence: Evidence)
    -> SourceFinding
  {
    let function = task.point.function
    let owner = function.owner.map(evidence.project.spelling(of:)) ?? ""
    let site = task.point.location
    let link = ChainLink(
      holder: "a task in \(evidence.project.spelling(of: function))", via: "for await",
      phrase: "waits for", at: task.loop?.point.location)
    let advice = "store the task, and cancel it in deinit"
    return finding(
      "nothing can cancel this task, so it keeps running after its \(owner) is freed", at: site,
      chain: .path([link], to: "its stream's next element"),
      fix: Fix(Fix.Change(.endWork, at: site, advice: advice)),
      doubt: function.file.isTest
        ? .onlyInTests : "the task may end when its stream ends, or at the next element")
  }

  private static func finding(for group: UndrainedGroup, in evidence: Evidence) -> SourceFinding {
    let function = group.addition.function
    let name = evidence.project.spelling(of: group.variable)
    let site = group.addition.location
    let link = ChainLink(
      holder: "the task group in \(evidence.project.spelling(of: function))", via: name,
      phrase: "keeps, until the loop at \(group.loop.shortText) ends", at: site)
    let fix = Fix(
      Fix.Change(.restructure, name, at: site, advice: "use a discarding task group"),
      Fix.Change(.restructure, name, at: site, advice: "call \(name).next() in the loop"))
    var doubt: Doubt? = group.duration == .endless ? nil : "the loop's sequence may end soon"
    if function.file.isTest { doubt = .onlyInTests }
    return finding(
      "an endless loop adds tasks to \(name) and reads no result, so finished tasks pile up",
      at: site, chain: .path([link], to: "every finished child task"), fix: fix, doubt: doubt)
  }
}
