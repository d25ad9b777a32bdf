/// An object that a timer, an observer, a task or a session retains, and that nothing frees.
struct RetainedOwner {
  let type: TypeEntity
  let registration: Registration
  /// The references from the system to the object.
  let steps: [Step]
  /// The releases that would free it, but that never get to run.
  let unreachableReleases: [Release]
  let doubt: String?

  /// The last reference that the registering code makes, and does not just read.
  var blamed: Step { steps.last { !$0.isRead } ?? steps[0] }
}

extension Evidence {
  /// The objects that one kind of the system's holders retains for good.
  func retainedOwners(by service: FrameworkRow.Service) -> [RetainedOwner] {
    var seen: Set<[FilePosition]> = []
    return analysis.referencePaths.compactMap { path in
      guard path.isStrong, let registration = path.registration, registration.service == service,
        let owner = retainedOwner(at: path, by: registration),
        seen.insert(path.steps.map(\.point.site)).inserted
      else { return nil }
      return owner
    }
  }

  private func retainedOwner(at path: ReferencePath, by registration: Registration)
    -> RetainedOwner?
  {
    guard let span = shortestSpan(of: path.held), span != .immortal else { return nil }
    let retained = [path.held] + path.steps.compactMap(\.holder)
    let scope = releases.scope(of: path.steps, retaining: retained)
    let stops = releases.candidates(for: registration, in: scope)
    let candidates = stops + releases.candidates(for: path.steps, in: scope)
    if candidates.contains(where: { releases.canRun($0, in: scope) }) { return nil }

    var doubt: String?
    if path.held.declaration?.file.isTest == true {
      doubt = Doubt.onlyInTests
    } else if candidates.isEmpty, releases.mayBeStoppedElsewhere(registration) {
      doubt = Doubt.handleEscapes
    } else if span != .mortal {
      doubt = Doubt.mayBeImmortal(project.spelling(of: path.held))
    }
    return RetainedOwner(
      type: path.held, registration: registration, steps: path.steps,
      unreachableReleases: candidates, doubt: doubt)
  }

  /// The span of a class, or the shortest span of the classes that adopt a protocol.
  private func shortestSpan(of type: TypeEntity) -> Lifetimes.Span? {
    switch type.kind {
    case .class: lifetimes.span(of: type)
    case .protocol: type.descendants.filter { $0.kind == .class }.map(lifetimes.span).min()
    default: nil
    }
  }
}
