/// An object that puts itself, or a closure that captures it, into something that a global keeps.
struct RegisteredOwner {
  let type: TypeEntity
  let global: Property
  /// The references from the global's value to the object.
  let steps: [Step]
  /// Whether each instance adds an entry, as opposed to replacing the last one.
  let grows: Bool
  let unreachableReleases: [Release]
  let doubt: Doubt?

  var blamed: Step { steps.last { !$0.isRead } ?? steps[0] }
}

extension Evidence {
  /// The objects that a shared registry keeps, and that nothing takes out of it.
  func registeredOwners() -> [RegisteredOwner] {
    var seen: Set<[FilePosition]> = []
    return analysis.referencePaths.compactMap { path in
      guard path.isStrong, case .global(let global) = path.holder,
        let owner = registeredOwner(at: path, in: global),
        seen.insert(path.steps.filter { !$0.isRead }.map(\.point.site)).inserted
      else { return nil }
      return owner
    }
  }

  private func registeredOwner(at path: ReferencePath, in global: Property) -> RegisteredOwner? {
    let steps = path.steps
    let appends = steps.contains { $0.isElement && !$0.isRead && !$0.isKeyed }
    let isCaptured = steps.last?.isClosure == true
    guard appends || isCaptured, global.strength == .strong, steps.allSatisfy(counting.retains),
      let span = shortestSpan(of: path.held), span != .immortal
    else { return nil }

    // Taking out single entries is how a registry is meant to be used, so any release will do,
    // unless the object itself asks for it only in its `deinit`.
    let scope = releases.scope(of: steps, retaining: [path.held])
    // The `remove` of one of the project's classes is followed, and counts for what it does.
    let isOwnClass = analysis.type(of: global).nominal?.kind == .class
    let ofGlobal = releases.releases(of: global, in: scope).filter {
      $0.action == .clear || $0.action.isRemoval && !isOwnClass
    }
    let candidates = ofGlobal + releases.candidates(for: steps, in: scope)
    let ownRemovals = candidates.filter { releases.isLeftToDeinit($0, in: scope) }
    let others = candidates.filter { !releases.isLeftToDeinit($0, in: scope) }
    let cure = releases.bestCure(among: others, in: scope)
    guard cure == nil || cure?.cure == .uncalled else { return nil }
    // An object that takes out its entry has one of its own, whatever the key is.
    let grows = appends || !ownRemovals.isEmpty
    let strangersRemoval = releases.bestCure(among: ownRemovals, in: scope)?.release

    let name = project.spelling(of: path.held)
    let doubt: Doubt? =
      if steps.contains(where: \.point.function.file.isTest) {
        .onlyInTests
      } else if span != .mortal {
        .mayBeImmortal(name)
      } else if let cure {
        .about(cure.cure, by: cure.release)
      } else if let strangersRemoval {
        "other classes also run \(strangersRemoval.point.shortText), which may remove this entry"
      } else if !grows {
        "only the latest \(name) is kept, and the next one replaces it"
      } else if !isCaptured, candidates.isEmpty {
        "the collection may be meant to keep every \(name)"
      } else {
        steps.lazy.compactMap(\.doubt).first ?? unusedCode.doubt(about: path.function)
      }
    return RegisteredOwner(
      type: path.held, global: global, steps: steps, grows: grows,
      unreachableReleases: strangersRemoval == nil && cure == nil ? candidates : [],
      doubt: doubt)
  }

  /// The collections of stream continuations that nothing ever takes an element out of.
  func growingContinuationLists() -> [(property: Property, point: ProgramPoint)] {
    analysis.usage.work.continuationLists.filter { list in
      let scope = releases.scope(of: [], retaining: [list.property.owner].compactMap(\.self))
      let removals = releases.releases(of: list.property, in: scope).filter {
        $0.action == .clear || $0.action.isRemoval
      }
      return releases.bestCure(among: removals, in: scope) == nil
    }
  }

  /// The tasks that wait for a stream without holding their owner, and that nothing can cancel.
  func uncancellableListeners() -> [Registration] {
    let holding = analysis.referencePaths.filter(\.isStrong).compactMap(\.registration)
    let sitesOfHolding = Set(holding.map(\.point.site))
    return analysis.usage.work.listeners.filter { task in
      let function = task.point.function
      guard task.handles.isEmpty, !task.handleEscapes, !task.isAwaited, !function.isStatic,
        !sitesOfHolding.contains(task.point.site), let owner = function.owner,
        shortestSpan(of: owner) == .mortal
      else { return false }
      let start = Step(kind: .registration(task), point: task.point)
      let scope = releases.scope(of: [start], retaining: [])
      return releases.bestCure(among: releases.candidates(for: task, in: scope), in: scope) == nil
    }
  }
}
