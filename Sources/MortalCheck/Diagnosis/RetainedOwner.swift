/// An object that a timer, an observer, a task or a session retains, and that nothing frees.
struct RetainedOwner {
  let type: TypeEntity
  let registration: Registration
  /// The references from the system to the object.
  let steps: [Step]
  /// The releases that would free it, but that never get to run.
  let unreachableReleases: [Release]
  let doubt: Doubt?
  /// If the object is a helper, the type that it works for. That type's instance is not retained.
  let master: TypeEntity?

  /// The last reference that the registering code makes, and does not just read.
  var blamed: Step { steps.last { !$0.isRead } ?? steps[0] }
}

extension Evidence {
  /// The objects that one kind of the system's holders retains for good.
  func retainedOwners(by service: FrameworkRow.Service) -> [RetainedOwner] {
    retainedOwners { $0.service == service }
  }

  /// The objects whose pending work is sure to schedule itself again when it runs.
  func rescheduledOwners() -> [RetainedOwner] { retainedOwners(where: schedulesItself) }

  private func retainedOwners(where isWanted: (Registration) -> Bool) -> [RetainedOwner] {
    var seen: Set<[FilePosition]> = []
    let paths = analysis.referencePaths.filter {
      $0.isStrong && $0.registration.map(isWanted) == true
    }
    // A path from a caller tells more than the path to a helper that holds the caller's argument.
    let sitesOfCallers = Set(paths.filter { !$0.holdsArgument }.map(\.steps[0].point.site))
    return paths.compactMap { path in
      if path.holdsArgument, sitesOfCallers.contains(path.steps[0].point.site) { return nil }
      guard let registration = path.registration,
        let owner = retainedOwner(at: path, by: registration),
        seen.insert(path.steps.map(\.point.site)).inserted
      else { return nil }
      return owner
    }
  }

  private func schedulesItself(_ work: Registration) -> Bool {
    guard work.service == .laterCall, !work.calledMethods.isEmpty,
      work.row !== FrameworkCalls.completion, !work.point.isDeferred,
      !work.point.block.isConditional
    else { return false }
    var pending = work.calledMethods
    var seen: Set<Function> = []
    while let method = pending.popLast() {
      if method === work.point.function { return true }
      if seen.insert(method).inserted { pending += analysis.usage.work.sureCalls[method] ?? [] }
    }
    return false
  }

  private func retainedOwner(at path: ReferencePath, by registration: Registration)
    -> RetainedOwner?
  {
    // A helper leaks once for each instance of its master, and so not at all for one that lasts.
    let types = [path.held, path.master].compactMap(\.self)
    let spans = types.compactMap(shortestSpan)
    guard spans.count == types.count, !spans.contains(.immortal),
      path.steps.allSatisfy(counting.retains), isHeld(registration)
    else { return nil }

    let retained = [path.held] + path.steps.compactMap(\.holder)
    let scope = releases.scope(of: path.steps, retaining: retained)
    let stops = releases.candidates(for: registration, in: scope)
    let isRescheduled = registration.service == .laterCall
    let candidates =
      stops + releases.candidates(for: path.steps, in: scope, isAboutRunning: isRescheduled)
    let cure = releases.bestCure(among: candidates, in: scope)
    if cure?.cure == .full { return nil }

    var doubt: Doubt?
    if path.held.declaration?.file.isTest == true || registration.point.function.file.isTest {
      doubt = .onlyInTests
    } else if let unused = unusedCode.doubt(about: path.function) {
      doubt = unused
    } else if let cure {
      doubt = .about(cure.cure, by: cure.release)
    } else if candidates.isEmpty, releases.mayBeStoppedElsewhere(registration) {
      doubt = .handleEscapes
    } else if let lasting = zip(types, spans).first(where: { $1 != .mortal }) {
      doubt = .mayBeImmortal(project.spelling(of: lasting.0))
    } else if let master = path.master, registration.service != .session,
      !isMadeOnly(path.held, by: master)
    {
      doubt = "other code may still need the \(project.spelling(of: path.held))"
    } else if path.holdsArgument {
      doubt = "the session serves a caller, which may need it for as long as the app runs"
    }
    return RetainedOwner(
      type: path.held, registration: registration, steps: path.steps,
      unreachableReleases: cure == nil ? candidates : [], doubt: doubt, master: path.master)
  }

  /// A timer that is never scheduled keeps nothing, unless its owner keeps the timer.
  private func isHeld(_ registration: Registration) -> Bool {
    releases.isScheduled(registration) || registration.handles.contains { $0.strength == .strong }
  }

  private func isMadeOnly(_ helper: TypeEntity, by master: TypeEntity) -> Bool {
    let constructions = analysis.usage.constructions[helper, default: []]
    let makers = constructions.map(\.point.function).filter { !$0.file.isTest }
    return !makers.isEmpty && makers.allSatisfy { $0.owner === master }
  }

  /// The span of a class, or the shortest span of the classes that adopt a protocol.
  func shortestSpan(of type: TypeEntity) -> Lifetimes.Span? {
    switch type.kind {
    case .class: lifetimes.span(of: type)
    case .protocol: type.descendants.filter { $0.kind == .class }.map(lifetimes.span).min()
    default: nil
    }
  }
}
