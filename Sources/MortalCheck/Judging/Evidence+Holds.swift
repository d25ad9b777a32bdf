import MortalReport

extension Evidence {
  /// An object that a timer, an observer, a task or a session keeps, and that nothing frees.
  struct Captive {
    let registration: Registration
    let owner: String
    let steps: [Step]
    let chain: [ChainLink]
    /// Why it is never let go, as a clause.
    let remark: String
    let doubt: String?

    var site: SourceLocation { (steps.last { !$0.isRead } ?? steps[0]).moment.place.location }
  }

  func registration(of hold: Analysis.Hold) -> Registration? {
    guard case .registration(let index) = hold.steps.first?.kind else { return nil }
    return analysis.registrations[index]
  }

  func mayBeStoppedElsewhere(_ registration: Registration) -> Bool {
    registration.handleEscapes
      && (releases.hasAnyStop(for: registration)
        || registration.moment.function.fact.traits.contains(.public))
  }

  func captives(of service: Keeping.Service) -> [Captive] {
    var seen: Set<[Place]> = []
    return analysis.holds.compactMap { hold in
      guard hold.isStrong, let registration = registration(of: hold),
        registration.service == service,
        let span = shortestSpan(of: hold.held), span != .immortal
      else { return nil }
      let scope = Releases.Scope(hold.steps, keeping: [hold.held] + hold.steps.compactMap(\.holder))
      let stops =
        releases.candidates(for: registration, in: scope)
        + releases.candidates(for: hold.steps, in: scope)
      guard !stops.contains(where: { releases.canRun($0, in: scope) }),
        seen.insert(hold.steps.map(\.moment.place)).inserted
      else { return nil }
      let owner = project.spelling(of: hold.held)
      var doubt = span == .mortal ? nil : "\(owner) may be meant to last for ever"
      if stops.isEmpty, mayBeStoppedElsewhere(registration) {
        doubt = "its handle is passed on, and other code may stop it"
      }
      if hold.held.declaration?.file.isTest == true { doubt = Self.doubtInTests }
      return Captive(
        registration: registration, owner: owner, steps: hold.steps, chain: chain(hold.steps),
        remark: remark(on: stops), doubt: doubt)
    }
  }

  /// That of a class, or of the classes that adopt a protocol.
  private func shortestSpan(of type: TypeEntity) -> Lifetimes.Span? {
    guard type.kind == .protocol else {
      return type.kind == .class ? lifetimes.span(of: type) : nil
    }
    return type.descendants.filter { $0.kind == .class }.map(lifetimes.span).min()
  }

  /// The cycles that a framework's link gives to a rule of its own.
  func findings<Finder: CheckRule>(
    ofCyclesFor rule: Finder.Type, subject: String, fix: String
  ) -> [Finding] {
    cycles.filter { $0.rule == rule.rule }.map { cycle in
      let chain = chain(cycle.steps)
      let holdsItself = cycle.steps.count(where: { $0.holder != nil }) == 1 && cycle.last.isClosure
      return rule.finding(
        "\(chain[0].shortHolder) owns \(holdsItself ? "a handler" : subject) that keeps it alive"
          + remark(on: cycle.vainReleases),
        at: cycle.last.moment.place.location, chain: chain,
        fix: cycle.last.isClosure
          ? "capture [weak \(chain[chain.count - 1].via)] in the closure" : fix,
        doubt: cycle.doubt)
    }
  }
}
