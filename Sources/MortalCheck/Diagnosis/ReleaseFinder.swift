/// Finds the code that lets go of a link of a chain, and tells whether that code ends the leak.
struct ReleaseFinder {
  /// How surely a release ends a leak, from the least sure to the surest.
  enum Cure: Comparable {
    /// It removes a message handler that seems to have another name.
    case otherKey
    /// It is in a method that nothing calls.
    case uncalled
    /// It runs only on some paths, or it takes out only some elements.
    case partial
    /// It stops a screen's timer or observer, but only after an event such as a tap.
    case onEvent
    /// It runs when some code asks for it. That counts as `full`, unless a `deinit` has it too.
    case onRequest
    case full
  }

  /// What decides which releases count for one chain.
  struct Scope {
    /// The types that the chain retains. Their `deinit` never runs.
    let retained: Set<TypeEntity>
    /// The types that are on the chain, or whose code makes it.
    let parties: Set<TypeEntity>
    /// For each function that makes some of its links, where it does.
    let makers: [Function: [ProgramPoint]]
    let callGraph: CallGraph
    /// Whether the chain starts at a timer, an observer, a task or a session.
    let isHeldBySystem: Bool

    /// Where a function makes the chain's links, or calls a function that makes them.
    func starts(in function: Function) -> [ProgramPoint] {
      let calls = makers.keys.flatMap { callGraph.calls(to: $0, from: function) }
      return calls.isEmpty ? makers[function] ?? [] : calls + makers[function, default: []]
    }

    /// Whether a release is in code that has to do with the chain.
    func involves(_ release: Release) -> Bool { involves(release.point.function) }

    func involves(_ function: Function) -> Bool {
      if let owner = function.owner,
        parties.contains(where: { $0.kind != .external && $0.isRelated(to: owner) })
      {
        return true
      }
      return !starts(in: function).isEmpty
    }

    func retainsOwner(of function: Function) -> Bool {
      guard let owner = function.owner else { return false }
      return retained.contains { $0.isRelated(to: owner) }
    }
  }

  let analysis: Analysis
  private let log: ReleaseLog
  let callGraph: CallGraph
  private let index: ReleaseIndex
  private let releasesByName: [Name: [Release]]
  private let releasesByAction: [Release.Action: [Release]]

  init(analysis: Analysis) {
    self.analysis = analysis
    log = analysis.usage.releases
    callGraph = analysis.usage.calls
    index = ReleaseIndex(of: log.releases)
    releasesByName = Dictionary(grouping: log.releases, by: \.name)
    releasesByAction = Dictionary(grouping: log.releases, by: \.action)
  }

  func scope(of steps: [Step], retaining retained: [TypeEntity]) -> Scope {
    let made = steps.filter { !$0.isRead }.map(\.point)
    let parties = retained + steps.compactMap(\.holder) + steps.compactMap(\.point.function.owner)
    return Scope(
      retained: Set(retained), parties: Set(parties),
      makers: Dictionary(grouping: made, by: \.function), callGraph: callGraph,
      isHeldBySystem: steps.first?.registration != nil)
  }

  private func releases(calling names: [Name]) -> [Release] {
    names.flatMap { releasesByAction[.call($0)] ?? [] }
  }

  func releases(of property: Property, in scope: Scope) -> [Release] {
    let named = index.releases(of: property) ?? releasesByName[property.name, default: []]
    return named.filter { release in
      guard let released = release.property else {
        return release.frameworkField == nil && scope.involves(release)
      }
      guard released.mayBe(property) else {
        return released.owner?.kind == .protocol && scope.involves(release)
      }
      // A test's clean-up does not run in the app.
      return !release.point.function.file.isTest || scope.involves(release)
    }
  }

  // MARK: Links

  /// The releases that would undo one of some steps, whether or not they can run.
  ///
  /// - Parameter isAboutRunning: Whether it is enough that the chain's closure never runs.
  ///   Cancelling a work item does that, and does not release the closure.
  func candidates(for steps: [Step], in scope: Scope, isAboutRunning: Bool = false) -> [Release] {
    let undoable = steps.filter {
      isAboutRunning || $0.frameworkRow?.quirks.contains(.outlivesCancelling) != true
    }
    let canBeCancelled = undoable.contains {
      $0.frameworkRow != nil || $0.isSubscription || $0.frameworkField?.endsWithCancelling == true
    }
    return undoable.flatMap { candidates(for: $0, canBeCancelled: canBeCancelled, in: scope) }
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
        || type.entity?.subscriptSetter != nil
      return releases(of: property, in: scope).filter {
        undoes($0, mayBeCollection: mayBeCollection)
      }
    case .frameworkField(let name, let field):
      let clears = releasesByName[name, default: []].filter { scope.involves($0) && undoes($0) }
      let cancels = field.endsWithCancelling ? Array(FrameworkCalls.cancellingCalls) : []
      let endings = releases(calling: cancels + field.clearingCalls)
      return clears + endings.filter { $0.type === step.holder && scope.involves($0) }
    case .variable(let name):
      return releasesByName[name, default: []].filter {
        $0.point.function === step.point.function && undoes($0)
      }
    case .framework(let row):
      let removals = releases(calling: row.releasingCalls).filter { mayRemove($0, step, in: scope) }
      return removals.map { removal in
        var removal = removal
        removal.hasOtherKey = step.key != nil && removal.key != nil && removal.key != step.key
        return removal
      }
    case .subscription(_, _, let source?):
      return releases(of: source, in: scope).filter { $0.action == .complete && scope.involves($0) }
    case .viewHierarchy where step.heldProperty != nil || step.isAssumed:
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
    let isOfOtherProperty = release.property != nil && step.heldProperty != nil
    // A view that leaves its superview takes its own subviews along.
    if release.action.isCall(in: FrameworkCalls.departures) {
      if isOfOtherProperty { return false }
      if let field = release.frameworkField { return field == step.heldField }
      if release.isOfReceiver, step.heldType?.kind != .class { return false }
      if !release.isOfReceiver, isUnusedHelper(release.point.function, in: scope) { return false }
    }
    if let type = release.type, type.kind != .external {
      return step.heldType.map(type.isRelated) ?? scope.involves(release)
    }
    return !isOfOtherProperty && scope.involves(release)
  }

  /// Whether a function extends a framework's class for all, and none of the chain's code calls it.
  private func isUnusedHelper(_ function: Function, in scope: Scope) -> Bool {
    guard function.owner?.kind == .external, !callGraph.hasUnresolvedCall(named: function.name)
    else { return false }
    return !callGraph.calls(to: function).contains { scope.involves($0.function) }
  }

  /// Whether a property is set to `nil` at some time before its holder's `deinit`.
  func isCleared(_ property: Property) -> Bool {
    let scope = scope(of: [], retaining: [property.owner].compactMap(\.self))
    return releases(of: property, in: scope).contains {
      $0.action == .clear && canRun($0, in: scope)
    }
  }

  /// Whether a store can put something new in the last of some steps of a loop.
  func canReplace(lastOf steps: ArraySlice<Step>, by replacement: Replacement, in scope: Scope)
    -> Bool
  {
    replaces(lastOf: steps, by: replacement)
      && canRun(Release(action: .clear, point: replacement.point), in: scope)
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
    let calls = registration.row.releasingCalls.flatMap { name -> [Release] in
      // A handle that escapes may be stopped through any property.
      if registration.handleEscapes { return releases(calling: [name]) }
      return index.releases(doing: .call(name), to: registration.handles)
        ?? releases(calling: [name])
    }
    var stops = calls.filter { mayStop(registration, $0, in: scope) }
    stops += registration.bags.flatMap { releases(of: $0, in: scope) }
    if registration.service == .timer {
      // A timer or a display link that is on no run loop dies with the last reference to it.
      let ofHandles = registration.handles.flatMap { releases(of: $0, in: scope) }
      if !isScheduled(registration)
        || ofHandles.contains(where: { $0.action == .call(Language.remove) })
      {
        return stops + ofHandles.filter { $0.action == .clear }
      }
    }
    if let loop = registration.loop { stops += finishes(of: loop, in: scope) }
    return stops
  }

  /// Whether a timer is put on a run loop, or may be.
  func isScheduled(_ timer: Registration) -> Bool {
    !timer.row.quirks.contains(.needsScheduling) || timer.isScheduled || timer.handleEscapes
      || timer.handles.contains(where: analysis.usage.work.scheduledHandles.contains)
  }

  private func mayStop(_ registration: Registration, _ stop: Release, in scope: Scope) -> Bool {
    if let property = stop.property, !registration.handleEscapes {
      return registration.handles.contains(where: property.mayBe)
    }
    if scope.involves(stop) { return true }
    return registration.handles.contains { handle in
      handle === stop.property
        || stop.type == nil && handle.name == stop.name
          && mayUse(handle, in: stop.point.function.file)
    }
  }

  /// Whether code that runs in the app, and lies in some file, can name a property.
  private func mayUse(_ property: Property, in file: SourceFile) -> Bool {
    file === property.file || !file.isTest && !property.fact.traits.contains(.private)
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
}
