/// Finds the code that lets go of a link of a chain, and tells whether that code can ever run.
struct ReleaseFinder {
  /// What decides which releases count for one chain.
  struct Scope {
    /// The types that the chain retains. Their `deinit` never runs.
    fileprivate let retained: [TypeEntity]
    /// The types that are on the chain, or whose code makes it.
    fileprivate let parties: [TypeEntity]
    /// Where its links are made, and where the functions that make them are called.
    fileprivate let starts: [ProgramPoint]
    /// The functions that make its links.
    fileprivate let makers: Set<Function>

    /// Whether a release is in code that has to do with the chain.
    func involves(_ release: Release) -> Bool {
      let function = release.point.function
      if starts.contains(where: { $0.function === function }) { return true }
      guard let owner = function.owner else { return false }
      return parties.contains { $0.kind != .external && $0.isRelated(to: owner) }
    }

    fileprivate func retainsOwner(of function: Function) -> Bool {
      guard let owner = function.owner else { return false }
      return retained.contains { $0.isRelated(to: owner) }
    }
  }

  private let analysis: Analysis
  private let log: ReleaseLog
  private let callGraph: CallGraph
  private let releasesByName: [Name: [Release]]
  private let releasesByAction: [Release.Action: [Release]]

  init(analysis: Analysis) {
    self.analysis = analysis
    log = analysis.usage.releases
    callGraph = analysis.usage.calls
    releasesByName = Dictionary(grouping: log.releases, by: \.name)
    releasesByAction = Dictionary(grouping: log.releases, by: \.action)
  }

  func scope(of steps: [Step], retaining retained: [TypeEntity]) -> Scope {
    let made = steps.filter { !$0.isRead }.map(\.point)
    let makers = Set(made.map(\.function))
    let parties = retained + steps.compactMap(\.holder) + steps.compactMap(\.point.function.owner)
    return Scope(
      retained: retained, parties: parties, starts: made + makers.flatMap(callGraph.calls),
      makers: makers)
  }

  private func releases(calling names: [Name]) -> [Release] {
    names.flatMap { releasesByAction[.call($0)] ?? [] }
  }

  private func releases(of property: Property, in scope: Scope) -> [Release] {
    releasesByName[property.name, default: []].filter { release in
      guard let released = release.property else { return scope.involves(release) }
      guard released.mayBe(property) else {
        return released.owner?.kind == .protocol && scope.involves(release)
      }
      // A test's clean-up does not run in the app.
      return !release.point.function.file.isTest || scope.involves(release)
    }
  }

  // MARK: Links

  /// The releases that would undo one of some steps, whether or not they can run.
  func candidates(for steps: [Step], in scope: Scope) -> [Release] {
    let canBeCancelled = steps.contains { $0.frameworkRow != nil || $0.isSubscription }
    return steps.flatMap { candidates(for: $0, canBeCancelled: canBeCancelled, in: scope) }
  }

  /// - Parameter canBeCancelled: Whether the chain leads through a framework's work, so that
  ///   `cancel()` on one of its holders breaks it.
  private func candidates(for step: Step, canBeCancelled: Bool, in scope: Scope) -> [Release] {
    func undoes(_ release: Release, mayBeCollection: Bool = true) -> Bool {
      if release.action == .clear { return true }
      if mayBeCollection, release.action.isRemoval { return true }
      return canBeCancelled && release.action.isCall(in: FrameworkCalls.cancellingCalls)
    }

    switch step.kind {
    case .property(let property):
      let type = analysis.type(of: property)
      let mayBeCollection =
        type.isCollection || type.entity == nil || type.entity?.kind == .external
      return releases(of: property, in: scope).filter {
        undoes($0, mayBeCollection: mayBeCollection)
      }
    case .frameworkField(let name):
      return releasesByName[name, default: []].filter { scope.involves($0) && undoes($0) }
    case .variable(let name):
      return releasesByName[name, default: []].filter {
        $0.point.function === step.point.function && undoes($0)
      }
    case .framework(let row):
      return releases(calling: row.releasingCalls).filter { mayRemove($0, step, in: scope) }
    case .subscription(_, _, let source?):
      return releases(of: source, in: scope).filter { $0.action == .complete && scope.involves($0) }
    case .viewHierarchy where step.heldProperty != nil:
      let removals = releases(calling: [NibCalls.removeFromSuperview])
      return removals.filter { mayRemove($0, step, in: scope) }
    default:
      return []
    }
  }

  /// Whether a call such as `removeFromSuperview` may act on the object of a framework's link.
  private func mayRemove(_ release: Release, _ step: Step, in scope: Scope) -> Bool {
    // Unlike the other calls, `cancel` is made on the holder.
    if release.action == .call(FrameworkCalls.cancel) {
      return release.type === step.holder && scope.involves(release)
    }
    if let property = release.property, property === step.heldProperty { return true }
    if let type = release.type, type.kind != .external {
      return step.heldType.map(type.isRelated) ?? scope.involves(release)
    }
    let isOfOtherProperty = release.property != nil && step.heldProperty != nil
    return !isOfOtherProperty && scope.involves(release)
  }

  /// Whether a property is set to `nil` at some time before its holder's `deinit`.
  func isCleared(_ property: Property) -> Bool {
    let scope = scope(of: [], retaining: [property.owner].compactMap(\.self))
    return releases(of: property, in: scope).contains {
      $0.action == .clear && canRun($0, in: scope)
    }
  }

  /// The places where a member of a loop puts something new in one of the links after it.
  func replacements(in loop: [Step], scope: Scope) -> [ProgramPoint] {
    loop.indices.flatMap { index -> [ProgramPoint] in
      guard let property = loop[index].property, log.storeCounts[property, default: 0] > 1 else {
        return []
      }
      let replacements = log.replacements[property, default: []].filter { replacement in
        replaces(lastOf: loop[...index], by: replacement)
          && canRun(Release(action: .clear, point: replacement.point), in: scope)
      }
      return replacements.map(\.point)
    }
  }

  /// Whether a store follows the same properties as some steps do, on behalf of their first holder.
  private func replaces(lastOf steps: ArraySlice<Step>, by replacement: Replacement) -> Bool {
    func isInCode(_ point: ProgramPoint, of type: TypeEntity?) -> Bool {
      guard let type, let owner = point.function.owner else { return false }
      return owner.isRelated(to: type)
    }
    let point = replacement.point
    let followed = steps.suffix(replacement.path.count + 1)
    guard followed.dropLast().map(\.property?.name) == replacement.path,
      isInCode(point, of: followed.first?.holder)
    else { return false }
    // A part has other clients too, so only what the owner does or asks of it counts.
    let triggers = [point] + callGraph.calls(to: point.function)
    return triggers.contains { isInCode($0, of: steps.first?.holder) }
  }

  // MARK: Registrations

  /// The releases that would stop a timer, an observer, a task or a session.
  func candidates(for registration: Registration, in scope: Scope) -> [Release] {
    var stops = releases(calling: registration.row.releasingCalls).filter {
      mayStop(registration, $0, in: scope)
    }
    stops += registration.bags.flatMap { releases(of: $0, in: scope) }
    if registration.service == .timer {
      // A display link that has been removed from its run loop dies with the last reference to it.
      let ofHandles = registration.handles.flatMap { releases(of: $0, in: scope) }
      if ofHandles.contains(where: { $0.action == .call(Language.remove) }) {
        return stops + ofHandles.filter { $0.action == .clear }
      }
    }
    if let loop = registration.loop { stops += finishes(of: loop, in: scope) }
    return stops
  }

  private func mayStop(_ registration: Registration, _ stop: Release, in scope: Scope) -> Bool {
    if let property = stop.property, !registration.handleEscapes {
      return registration.handles.contains(where: property.mayBe)
    }
    if scope.involves(stop) { return true }
    return registration.handles.contains { handle in
      handle === stop.property || stop.type == nil && handle.name == stop.name
    }
  }

  /// The calls of `finish()` that may end the stream that a loop reads.
  private func finishes(of loop: EndlessLoop, in scope: Scope) -> [Release] {
    guard loop.duration != .endless else { return [] }
    let finishes = releases(calling: [Streams.finishCall])
    // A stream that was passed in may have its continuation anywhere.
    if loop.duration == .stored, loop.source == nil { return finishes }
    return finishes.filter { finish in
      guard let property = finish.property else { return scope.involves(finish) }
      if property === loop.source { return true }
      // The continuation is nearly always in another property than the stream.
      let mayBeContinuation = finish.type == nil || finish.type?.name == Streams.continuationType
      return mayBeContinuation && (scope.involves(finish) || property.owner === loop.source?.owner)
    }
  }

  /// Whether the handle goes where it is not followed, and some code could stop it there.
  func mayBeStoppedElsewhere(_ registration: Registration) -> Bool {
    guard registration.handleEscapes else { return false }
    if registration.point.function.fact.traits.contains(.public) { return true }
    return registration.row.releasingCalls.contains { releasesByAction[.call($0)] != nil }
  }

  // MARK: Reachability

  /// Whether a release can run while the chain exists, and leave the chain broken.
  ///
  /// This follows the release's callers. It cannot run if each of them leads back to the `deinit`
  /// of a retained object, or to code that goes on to make the chain again.
  func canRun(_ release: Release, in scope: Scope) -> Bool {
    // Taking one element out just before another is put in still drains a queue.
    let drainsQueue = release.action.isRemoval && release.action != .call(Language.removeAll)
    var pending = [release.point]
    var seen: Set<Function> = []
    while let point = pending.popLast() {
      let function = point.function
      let isOfRetained = scope.retainsOwner(of: function)
      if function.kind == .deinitializer, isOfRetained { continue }
      if !drainsQueue, scope.starts.contains(where: point.leads) { continue }
      // A function that makes the chain may also end it, later or in another branch.
      if point.isDeferred || scope.makers.contains(function) { return true }
      // Neither of these runs for an object that is being given up.
      if function.kind == .initializer, isOfRetained { continue }
      if FrameworkClasses.reuseMethods.contains(function.name) { continue }

      guard hasOnlyKnownCallers(function) else { return true }
      if seen.insert(function).inserted { pending += callGraph.calls(to: function) }
    }
    return false
  }

  private func hasOnlyKnownCallers(_ function: Function) -> Bool {
    let traits = function.fact.traits
    guard function.kind == .method, traits.isDisjoint(with: [.public, .override, .exposed]),
      !callGraph.hasUnresolvedCall(named: function.name)
    else { return false }
    // An internal method that nothing calls most likely meets a framework's protocol.
    return traits.contains(.private) || !callGraph.calls(to: function).isEmpty
  }
}
