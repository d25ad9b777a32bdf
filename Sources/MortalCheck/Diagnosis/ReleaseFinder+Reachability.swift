/// Follows the callers of a release, to tell whether it runs in time to end a leak.
extension ReleaseFinder {
  func canRun(_ release: Release, in scope: Scope) -> Bool { cure(by: release, in: scope) != nil }

  /// Whether a retained object asks for the release of its entry, and does so only in its `deinit`.
  func isLeftToDeinit(_ release: Release, in scope: Scope) -> Bool {
    guard !release.point.block.isInLoop, !release.point.function.parameters.isEmpty else {
      return false
    }
    let callers = callGraph.calls(to: release.point.function).map(\.function)
    let ownCallers = callers.filter(scope.retainsOwner)
    return !ownCallers.isEmpty && ownCallers.allSatisfy { $0.kind == .deinitializer }
  }

  /// The release that does most about a leak, or `nil` if none can run.
  func bestCure(among candidates: [Release], in scope: Scope) -> (cure: Cure, release: Release)? {
    var best: (cure: Cure, release: Release)?
    for release in candidates {
      guard let cure = cure(by: release, in: scope) else { continue }
      if cure == .full { return (cure, release) }
      if best.map({ cure > $0.cure }) ?? true { best = (cure, release) }
    }
    guard let best, best.cure == .onRequest else { return best }
    // An author who also cleans up in `deinit` expects the object to die without being asked to.
    let isLeftToDeinit = candidates.contains { isRunByDeinit($0, in: scope) }
    return isLeftToDeinit ? best : (.full, best.release)
  }

  /// Whether the `deinit` of a retained object has a release, or calls the method that has it.
  private func isRunByDeinit(_ release: Release, in scope: Scope) -> Bool {
    let function = release.point.function
    if function.kind == .deinitializer { return scope.retainsOwner(of: function) }
    return callGraph.deinitializers(calling: function).contains(where: scope.retainsOwner)
  }

  /// Returns `nil` unless the release can run while the chain exists, and leave the chain broken.
  private func cure(by release: Release, in scope: Scope) -> Cure? {
    let point = release.point
    // Taking one element out just before another is put in still drains a queue.
    guard let reach = reach(of: point, in: scope, mayPrecedeStart: release.action.isPartial) else {
      return nil
    }
    if release.hasOtherKey { return .otherKey }
    // A loop takes every element out, and so does a closure that takes out its own entry.
    let isOwnEntry = point.isDeferred && scope.makers[point.function] != nil
    let leavesOthers = release.action.isPartial && !point.block.isInLoop && !isOwnEntry
    return leavesOthers && !drainsQueue(release, in: scope) ? min(.partial, reach) : reach
  }

  /// Whether a release takes the next element of a queue, in a method that is run again and again.
  ///
  /// A method that also adds to the collection only limits its size, as for a history.
  private func drainsQueue(_ release: Release, in scope: Scope) -> Bool {
    let function = release.point.function
    guard release.action.isCall(in: Language.dequeuings), scope.starts(in: function).isEmpty else {
      return false
    }
    let isCalledInLoop = callGraph.calls(to: function).contains {
      $0.block.isInLoop && scope.starts(in: $0.function).isEmpty
    }
    return isCalledInLoop || callsItself(function, in: scope)
  }

  /// Whether a method or one of its closures leads back to the method, through methods of the same
  /// type that do not make the chain again.
  private func callsItself(_ function: Function, in scope: Scope) -> Bool {
    var pending = [function]
    var seen: Set<Function> = []
    while let callee = pending.popLast() {
      for caller in callGraph.calls(to: callee).map(\.function) {
        if caller === function { return true }
        guard caller.owner === function.owner, seen.insert(caller).inserted else { continue }
        if scope.starts(in: caller).isEmpty { pending.append(caller) }
      }
    }
    return false
  }

  /// Follows the callers of a release, and tells whether one is sure to get to it.
  ///
  /// It cannot run if each of them leads back to the `deinit` of a retained object, or to code that
  /// goes on to make the chain again.
  private func reach(of release: ProgramPoint, in scope: Scope, mayPrecedeStart: Bool) -> Cure? {
    var best: Cure?
    var pending: [(point: ProgramPoint, cure: Cure)] = [(release, .full)]
    var seen: [Function: Cure] = [:]
    func note(_ cure: Cure) { best = max(best ?? cure, cure) }
    while best != .full, let (point, cureSoFar) = pending.popLast() {
      let function = point.function
      let isOfRetained = scope.retainsOwner(of: function)
      if function.kind == .deinitializer, isOfRetained { continue }
      let starts = scope.starts(in: function)
      if !mayPrecedeStart, starts.contains(where: point.leads) { continue }
      let cure = Self.isOnSomePaths(point, starts: starts) ? .partial : cureSoFar

      // A function that makes the chain may also end it, later or in another branch.
      if point.isDeferred || scope.makers[function] != nil {
        note(min(cure, point.isDeferred ? .onRequest : .full))
        continue
      }
      // Neither of these runs for an object that is being given up.
      if function.kind == .initializer, isOfRetained { continue }
      if FrameworkClasses.reuseMethods.contains(function.name) { continue }

      guard hasOnlyKnownCallers(function) else {
        note(min(cure, likelihood(ofCallTo: function, in: scope)))
        continue
      }
      if function.isDeclaredInHeader { note(.partial) }
      if let earlier = seen[function], earlier >= cure { continue }
      seen[function] = cure
      pending += callGraph.calls(to: function).map { ($0, cure) }
    }
    return best
  }

  /// How surely a function runs before its object is given up, if its callers are not all known.
  private func likelihood(ofCallTo function: Function, in scope: Scope) -> Cure {
    // An owner that is not retained stops its part when it dies.
    if function.kind == .deinitializer { return .full }
    guard function.kind == .method, let owner = function.owner else { return .onRequest }
    if isUncalled(function), analysis.usage.constructions[owner] != nil { return .uncalled }
    let words = analysis.project.spelling(of: function.name).camelCaseWords
    if !FrameworkClasses.endingWords.isDisjoint(with: words) { return .full }
    if !FrameworkClasses.teardownWords.isDisjoint(with: words) { return .onRequest }

    let isOfScreen = scope.isHeldBySystem && owner.ownsViews && scope.retainsOwner(of: function)
    return isOfScreen && !isInterface(function) ? .onEvent : .onRequest
  }

  /// Whether a method is meant to be called by the project's own code, and none of that code does.
  private func isUncalled(_ method: Function) -> Bool {
    guard callGraph.calls(to: method).isEmpty, !callGraph.hasUnresolvedCall(named: method.name)
    else { return false }
    let traits = method.fact.traits
    if method.file.isObjectiveC {
      return method.isDeclaredInHeader && !traits.contains(.action)
    }
    // A method with parameters may meet a framework's protocol.
    return method.parameters.isEmpty && traits.isDisjoint(with: [.public, .override, .exposed])
  }

  /// Whether a method is there for other classes to call, and not for a framework.
  private func isInterface(_ method: Function) -> Bool {
    if method.file.isObjectiveC { return method.isDeclaredInHeader }
    let traits = method.fact.traits
    return traits.isDisjoint(with: [.override, .exposed])
      && (traits.contains(.public) || method.parameters.isEmpty)
  }

  /// Whether a release is on one branch, or has a branch after it that makes the chain again.
  private static func isOnSomePaths(_ release: ProgramPoint, starts: [ProgramPoint]) -> Bool {
    if release.block != .detached, starts.contains(where: { $0.leads(to: release) }) {
      return false
    }
    return release.block.isOnOneBranch
      || !release.isDeferred && starts.contains { !$0.isDeferred && release.position < $0.position }
  }

  private func hasOnlyKnownCallers(_ function: Function) -> Bool {
    // All of Objective-C is exposed, and there `@selector` counts as an unresolved call.
    let open: Traits =
      function.file.isObjectiveC ? [.public, .action] : [.public, .override, .exposed]
    let traits = function.fact.traits
    guard function.kind == .method, traits.isDisjoint(with: open),
      !callGraph.hasUnresolvedCall(named: function.name)
    else { return false }
    // An internal method that nothing calls most likely meets a framework's protocol.
    return traits.contains(.private) || !callGraph.calls(to: function).isEmpty
  }
}
