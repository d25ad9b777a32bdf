import MortalReport

/// The holder of an `unowned` or unsafe reference can outlive the object that it refers to.
enum UnsafeReferenceRule: SourceRule {
  static let rule = Rule.unsafeReference

  static func findings(in evidence: Evidence) -> [Finding] {
    var reported: Set<FilePosition> = []
    return evidence.analysis.referencePaths.compactMap { path in
      guard !path.isStrong, let reference = path.steps.last, canOutlive(path, in: evidence),
        reported.insert(reference.point.site).inserted
      else { return nil }
      return finding(for: path, endingIn: reference, evidence: evidence)
    }
  }

  private static func finding(for path: ReferencePath, endingIn reference: Step, evidence: Evidence)
    -> Finding?
  {
    var links = evidence.chains.links(path.steps)
    guard let last = links.last else { return nil }
    links[links.count - 1].phrase += " (unowned)"
    if case .global(let property) = path.holder {
      links.insert(evidence.chains.link(fromGlobal: property), at: 0)
    }

    let name = last.via
    let change =
      reference.isClosure
      ? Fix.Change(
        .captureWeakly, name, at: last.location, advice: "capture [weak \(name)] instead")
      : Fix.Change(.declareWeak, name, at: last.location, advice: "declare \(name) weak")
    let target = evidence.project.spelling(of: path.held)
    return finding(
      "an unowned reference to \(target) can outlive it, and using it then crashes",
      at: reference.point.location, chain: .path(links, to: target), fix: Fix(change),
      doubt: doubt(about: path, in: evidence))
  }

  private static func canOutlive(_ path: ReferencePath, in evidence: Evidence) -> Bool {
    if case .survivor = path.holder { return true }
    if evidence.lifetimes.span(of: path.held) == .immortal { return false }
    if path.steps.contains(where: \.point.function.file.isTest) { return false }

    // Nothing retains the object, so even its `deinit` is in time to take the reference away.
    let scope = evidence.releases.scope(of: path.steps, retaining: [])
    var candidates = evidence.releases.candidates(for: path.steps, in: scope)
    if let registration = path.registration {
      if registration.isAwaited { return false }
      candidates += evidence.releases.candidates(for: registration, in: scope)
    }
    return !candidates.contains { evidence.releases.canRun($0, in: scope) }
  }

  private static func doubt(about path: ReferencePath, in evidence: Evidence) -> String? {
    if case .survivor = path.holder { return nil }
    if evidence.lifetimes.span(of: path.held) != .mortal {
      return Doubt.mayBeImmortal(evidence.project.spelling(of: path.held))
    }
    guard let registration = path.registration else { return nil }
    if evidence.releases.mayBeStoppedElsewhere(registration) { return Doubt.handleEscapes }
    return path.steps.last?.isClosure == true ? nil : "the work may never use that reference"
  }
}
