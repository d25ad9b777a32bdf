import MortalReport

/// A closure or a bound method holds an object that holds it.
enum ClosureCycleRule: SourceRule {
  static let rule = Rule.closureCycle

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.cycles.filter { $0.rule == nil && $0.blamesClosure }.map { cycle in
      let links = evidence.chains.links(cycle.steps)
      return finding(
        "\(links[0].shortHolder) keeps \(subject(of: cycle)) that keeps it"
          + cycle.unreachableReleases.remark,
        at: cycle.blamed.point.location, chain: .loop(links),
        fix: fix(for: cycle, captured: links[links.count - 1].via), confidence: cycle.confidence,
        doubt: cycle.doubt)
    }
  }

  private static func subject(of cycle: Cycle) -> String {
    if case .variable = cycle.steps[0].kind { return "a closure" }
    switch cycle.blamed.kind {
    case .boundMethod: return "a method reference"
    case .subscription: return "a subscription"
    case .capture(_, let localFunction, _) where localFunction != .none: return "a local function"
    default: return "a closure"
    }
  }

  private static func fix(for cycle: Cycle, captured name: String) -> Fix {
    func change(_ action: Fix.Action, _ advice: String) -> Fix.Change {
      Fix.Change(action, name, at: cycle.blamed.point.location, advice: advice)
    }

    // The closure is in a `var` that it captures, as when it calls itself.
    if case .variable = cycle.steps[0].kind {
      return Fix(
        change(.restructure, "use a local func or a weak var"),
        change(.clear, "set \(name) to nil when the work ends"))
    }
    switch cycle.blamed.kind {
    case .boundMethod:
      return Fix(change(.restructure, "call the method from a closure that captures [weak self]"))
    case .subscription:
      return Fix(
        change(.restructure, "use sink with [weak self]"),
        change(.restructure, "assign(to: &$property)"))
    case .capture(_, let localFunction, _) where localFunction != .none:
      return Fix(
        change(.restructure, "make the local function a closure that captures [weak \(name)]"))
    case .capture where cycle.steps[0].holder?.isValue == true:
      // A struct cannot be captured weakly.
      return Fix(
        change(
          .restructure, "capture only the values that the closure needs, and any object weakly"))
    case .capture(_, _, isOnlyPassedOn: true):
      return Fix(change(.captureWeakly, "move [weak \(name)] to this outer closure"))
    default:
      return Fix(change(.captureWeakly, "capture [weak \(name)] in this closure"))
    }
  }
}
