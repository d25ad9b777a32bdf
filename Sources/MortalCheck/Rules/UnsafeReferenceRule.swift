import MortalReport

/// The holder of an `unowned` or unsafe reference can outlive the object that it refers to.
enum UnsafeReferenceRule: SourceRule {
  static let rule = Rule.unsafeReference

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    var reported: Set<FilePosition> = []
    return evidence.analysis.referencePaths.compactMap { path in
      guard !path.isStrong, let reference = path.steps.last, canOutlive(path, in: evidence),
        reported.insert(reference.point.site).inserted
      else { return nil }
      return finding(for: path, endingIn: reference, evidence: evidence)
    }
  }

  private static func finding(for path: ReferencePath, endingIn reference: Step, evidence: Evidence)
    -> SourceFinding?
  {
    var links = evidence.chains.links(path.steps)
    guard let last = links.last else { return nil }
    links[links.count - 1].phrase += " (unowned)"
    if case .global(let property) = path.holder {
      links.insert(evidence.chains.link(through: property), at: 0)
    }

    let name = last.via
    let isObjectiveC = reference.point.function.file.isObjectiveC
    let advice = isObjectiveC ? "declare \(name) __weak" : "capture [weak \(name)] instead"
    let change =
      reference.property.map { Fix.Change.declareWeak($0, in: evidence.analysis) }
      ?? Fix.Change(.captureWeakly, name, at: last.location, advice: advice)
    let target = evidence.project.spelling(of: path.held)
    let subject =
      reference.property.map { "the unowned reference in \(evidence.chains.qualifiedName(of: $0))" }
      ?? "an unowned reference"
    return finding(
      "\(subject) can outlive its \(target), and using it then crashes",
      at: reference.point.location, chain: .path(links, to: target), fix: Fix(change),
      doubt: evidence.unusedCode.doubt(about: path.function) ?? doubt(about: path, in: evidence),
      repair: reference.property.map(evidence.repairs.weakening)
        ?? evidence.repairs.repair(ofUnownedCapture: path.steps))
  }

  private static func canOutlive(_ path: ReferencePath, in evidence: Evidence) -> Bool {
    // Without ARC, `assign` is the usual way to refer to a delegate or to an object one has
    // retained.
    let isAutomatic = path.steps.allSatisfy {
      evidence.counting.isAutomatic(in: $0.point.function.file)
    }
    if case .survivor = path.holder { return isAutomatic }
    if case .unsafeProperty = path.holder {
      let name = path.steps.last?.property.map(evidence.project.spelling(of:)) ?? ""
      guard isAutomatic, Language.isDelegate(name) else { return false }
    }
    if evidence.lifetimes.span(of: path.held) == .immortal { return false }
    if path.steps.contains(where: \.point.function.file.isTest) { return false }

    // Nothing retains the object, so even its `deinit` is in time to take the reference away.
    let scope = evidence.releases.scope(of: path.steps, retaining: [])
    var candidates = evidence.releases.candidates(for: path.steps, in: scope, isAboutRunning: true)
    if let registration = path.registration {
      if registration.isAwaited || !evidence.releases.isScheduled(registration) { return false }
      candidates += evidence.releases.candidates(for: registration, in: scope)
    }
    return !candidates.contains { evidence.releases.canRun($0, in: scope) }
  }

  private static func doubt(about path: ReferencePath, in evidence: Evidence) -> Doubt? {
    if case .survivor = path.holder { return nil }
    if evidence.lifetimes.span(of: path.held) != .mortal {
      return Doubt.mayBeImmortal(evidence.project.spelling(of: path.held))
    }
    if case .unsafeProperty = path.holder {
      return "the object with this property may always be freed before its delegate"
    }
    guard let registration = path.registration else { return nil }
    if evidence.releases.mayBeStoppedElsewhere(registration) { return Doubt.handleEscapes }
    if registration.row === FrameworkCalls.completion {
      return "only its label says that the closure runs later, and the object may outlast the work"
    }
    if registration.row.call == FrameworkCalls.enqueue {
      return "the closure is queued with no delay, so the object is rarely freed before it runs"
    }
    // As in `sink { [unowned self] _ in Task { await save() } }`.
    let isShortTask = registration.row.holder == .system(.task) && registration.loop == nil
    if isShortTask, path.steps.last?.isInherited == true {
      return "the task starts at once, so the object is rarely freed before it runs"
    }
    return path.steps.last?.isClosure == true ? nil : "the work may never use that reference"
  }
}
