/// Tells whether the code lets go of a link of a chain, at a moment that can really come.
struct Releases {
  /// A chain, as far as it bears on which releases count.
  struct Scope {
    /// The types that it keeps alive, whose `deinit` therefore never runs.
    let kept: [TypeEntity]
    /// The types whose code makes it or takes part in it.
    let parties: [TypeEntity]
    /// When it is made. A release that leads straight to one of these ends nothing.
    let starts: [Moment]
    /// The methods that make it. Such a method may also end it, in another branch or later.
    let makers: Set<Function>

    init(_ steps: [Step], keeping kept: [TypeEntity]) {
      self.kept = kept
      parties = kept + steps.flatMap { [$0.holder, $0.moment.function.owner].compactMap { $0 } }
      let made = steps.filter { !$0.isRead }.map(\.moment)
      starts = made + Set(made.map(\.function)).flatMap(\.calls)
      makers = Set(made.map(\.function))
    }

    func involves(_ release: Usage.Release) -> Bool {
      let function = release.moment.function
      return starts.contains { $0.function === function }
        || function.owner.map { owner in
          parties.contains { $0.kind != .external && $0.isRelated(to: owner) }
        } == true
    }
  }

  private static let cancelling = Set<Name>(words: "cancel invalidate dispose")

  private let analysis: Analysis
  private let byName: [Name: [Usage.Release]]
  private let byVerb: [Name: [Usage.Release]]

  init(analysis: Analysis) {
    self.analysis = analysis
    byName = Dictionary(grouping: analysis.usage.releases, by: \.name)
    byVerb = Dictionary(grouping: analysis.usage.releases, by: \.verb)
  }

  /// The places that would undo one of some steps, whether or not they can run.
  func candidates(for steps: [Step], in scope: Scope) -> [Usage.Release] {
    let canBeCancelled = steps.contains {
      switch $0.kind {
      case .framework, .subscription: true
      default: false
      }
    }
    func undoes(_ release: Usage.Release, isCollection: Bool) -> Bool {
      release.verb == Usage.clearing || isCollection && Language.removals.contains(release.verb)
        || canBeCancelled && Self.cancelling.contains(release.verb)
    }
    return steps.flatMap { step -> [Usage.Release] in
      switch step.kind {
      case .property(let property):
        let type = analysis.type(of: property)
        return releases(of: property, in: scope).filter {
          undoes($0, isCollection: type.isCollection || type.entity?.kind ?? .external == .external)
        }
      case .frameworkField(let name):
        return byName[name, default: []].filter {
          scope.involves($0) && undoes($0, isCollection: true)
        }
      case .variable(let name):
        return byName[name, default: []].filter {
          $0.moment.function === step.moment.function && undoes($0, isCollection: true)
        }
      case .framework(let row):
        return removals(of: step, by: analysis.rows[row].releasedBy, in: scope)
      case .subscription(_, _, let source?):
        return releases(of: source, in: scope).filter {
          $0.verb == Usage.completing && scope.involves($0)
        }
      case .viewHierarchy where step.heldProperty != nil:
        return removals(of: step, by: ["removeFromSuperview"], in: scope)
      default: return []
      }
    }
  }

  /// The places that would stop a timer, an observer, a task or a session.
  func candidates(for registration: Registration, in scope: Scope) -> [Usage.Release] {
    let stops =
      analysis.rows[registration.row].releasedBy.flatMap { byVerb[$0, default: []] }
      .filter { stop in
        guard let property = stop.property, !registration.handleEscapes else {
          return scope.involves(stop)
            || registration.handles.contains {
              $0 === stop.property || stop.type == nil && $0.name == stop.name
            }
        }
        return registration.handles.contains(where: property.mayBe)
      }
      + registration.bags.flatMap { releases(of: $0, in: scope) }
    // A display link that has left its run loop dies with the last reference to it.
    let unscheduled = registration.handles.flatMap { releases(of: $0, in: scope) }
    if registration.service == .timer, unscheduled.contains(where: { $0.verb == "remove" }) {
      return stops + unscheduled.filter { $0.verb == Usage.clearing }
    }
    guard let loop = registration.loop, loop.flow != .endless else { return stops }
    if loop.flow == .stored, loop.source == nil { return stops + byVerb["finish", default: []] }
    // A stream's continuation is nearly always kept apart from the stream.
    return stops
      + byVerb["finish", default: []].filter { stop in
        guard let property = stop.property else { return scope.involves(stop) }
        let isContinuation = stop.type.map { $0.name == "Continuation" } ?? true
        return property === loop.source
          || isContinuation && (scope.involves(stop) || property.owner === loop.source?.owner)
      }
  }

  /// The places where a member of a loop puts something new in one of the links after it.
  func replacements(in loop: [Step], scope: Scope) -> [Moment] {
    func belongs(_ moment: Moment, to type: TypeEntity?) -> Bool {
      type.flatMap { moment.function.owner?.isRelated(to: $0) } == true
    }
    return loop.indices.flatMap { index -> [Moment] in
      guard let property = loop[index].property,
        analysis.usage.storeCounts[property, default: 0] > 1
      else { return [] }
      return analysis.usage.replacements[property, default: []].filter { replacement in
        let way = loop[...index].suffix(replacement.path.count + 1)
        let moment = replacement.moment
        // A part has other clients too, so only what the owner asks of it counts.
        return way.dropLast().map(\.property?.name) == replacement.path
          && belongs(moment, to: way.first?.holder)
          && ([moment] + moment.function.calls).contains { belongs($0, to: loop[0].holder) }
          && canRun(.init(verb: Usage.clearing, moment: moment), in: scope)
      }.map(\.moment)
    }
  }

  /// Whether any code at all makes a call that could stop a registration.
  func hasAnyStop(for registration: Registration) -> Bool {
    analysis.rows[registration.row].releasedBy.contains { byVerb[$0] != nil }
  }

  /// Whether a property is set to `nil` at some time before its holder's `deinit`.
  func isCleared(_ property: Property) -> Bool {
    let scope = Scope([], keeping: property.owner.map { [$0] } ?? [])
    return releases(of: property, in: scope).contains {
      $0.verb == Usage.clearing && canRun($0, in: scope)
    }
  }

  func canRun(_ release: Usage.Release, in scope: Scope) -> Bool {
    let drainsQueue = Language.removals.contains(release.verb) && release.verb != "removeAll"
    var (waiting, seen) = ([release.moment], Set<Function>())
    while let moment = waiting.popLast() {
      let (function, fact) = (moment.function, moment.function.fact)
      let isOfKept =
        function.owner.map { owner in scope.kept.contains { $0.isRelated(to: owner) } } == true
      if fact.kind == .deinitializer && isOfKept { continue }
      if !drainsQueue, scope.starts.contains(where: moment.leads) { continue }
      if moment.isDeferred || scope.makers.contains(function) { return true }
      // Neither runs for an object that is being given up.
      if fact.kind == .initializer && isOfKept || fact.name == "prepareForReuse" { continue }
      guard fact.kind == .method, fact.traits.isDisjoint(with: [.public, .override, .exposed]),
        fact.traits.contains(.private) || !function.calls.isEmpty,
        !analysis.usage.unresolvedCalls.contains(fact.name)
      else { return true }
      if seen.insert(function).inserted { waiting += function.calls }
    }
    return false
  }

  private func releases(of property: Property, in scope: Scope) -> [Usage.Release] {
    byName[property.name, default: []].filter { release in
      guard let cleared = release.property else { return scope.involves(release) }
      guard cleared.mayBe(property) else {
        return cleared.owner?.kind == .protocol && scope.involves(release)
      }
      return !release.moment.function.file.isTest || scope.involves(release)
    }
  }

  private func removals(of step: Step, by verbs: [Name], in scope: Scope) -> [Usage.Release] {
    verbs.flatMap { byVerb[$0, default: []] }.filter { release in
      if release.verb == "cancel" { return release.type === step.holder && scope.involves(release) }
      if let property = release.property, property === step.heldProperty { return true }
      if let type = release.type, type.kind != .external {
        return step.heldType.map(type.isRelated) ?? scope.involves(release)
      }
      return scope.involves(release) && (release.property == nil || step.heldProperty == nil)
    }
  }
}
