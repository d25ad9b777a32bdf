import MortalReport

/// A closure or a bound method holds an object that holds it.
enum ClosureCycleRule: CheckRule {
  static let rule = Rule.closureCycle

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.cycles.filter { $0.rule == nil && isOfClosure($0) }.map { cycle in
      let chain = evidence.chain(cycle.steps)
      let (subject, fix) = advice(for: cycle, captured: chain[chain.count - 1].via)
      return finding(
        "\(chain[0].shortHolder) keeps \(subject) that keeps it"
          + evidence.remark(on: cycle.vainReleases),
        at: cycle.last.moment.place.location, chain: chain, fix: fix,
        confidence: evidence.confidence(of: cycle.steps), doubt: cycle.doubt)
    }
  }

  /// `assign(to:on:)` makes a closure that the source does not show.
  static func isOfClosure(_ cycle: Cycle) -> Bool {
    cycle.last.isClosure || cycle.last.isSubscription
  }

  private static func advice(for cycle: Cycle, captured name: String) -> (
    subject: String, fix: String
  ) {
    if case .variable = cycle.steps[0].kind {
      return (
        "a closure", "use a local func or a weak var, or set \(name) to nil when the work ends"
      )
    }
    switch cycle.last.kind {
    case .boundMethod:
      return ("a method reference", "call the method from a closure that captures [weak self]")
    case .subscription:
      return ("a subscription", "use sink with [weak self], or assign(to: &$property)")
    case .capture(_, let closure, _) where closure != .none:
      return ("a local function", "make the local function a closure that captures [weak \(name)]")
    case .capture where cycle.steps[0].holder?.isValue == true:
      return ("a closure", "capture only the values that the closure needs, and any object weakly")
    case .capture(_, _, isOnlyPassedOn: true):
      return ("a closure", "move [weak \(name)] to this outer closure")
    default: return ("a closure", "capture [weak \(name)] in this closure")
    }
  }
}
