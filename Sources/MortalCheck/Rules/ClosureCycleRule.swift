import MortalReport

/// A closure or a bound method holds an object that holds it.
enum ClosureCycleRule: SourceRule {
  static let rule = Rule.closureCycle

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    // An observer that is never removed has a finding of its own, at the same closure.
    let observers = Set(evidence.retainedOwners(by: .observer).map(\.blamed.point.site))
    let cycles = evidence.cycles.filter { cycle in
      cycle.rule == nil && cycle.blamesClosure
        && (cycle.doubt == nil || !observers.contains(cycle.blamed.point.site))
    }
    return cycles.map { cycle in
      finding(
        statement(about: cycle, in: evidence), for: cycle, in: evidence,
        fix: fix(for: cycle, in: evidence.project), repair: evidence.repairs.repair(of: cycle))
    }
  }

  private static func statement(about cycle: Cycle, in evidence: Evidence) -> String {
    let owner = evidence.chains.links(cycle.steps)[0].shortHolder
    guard let property = evidence.chains.lastProperty(in: cycle.steps) else {
      return "\(owner) and \(subject(of: cycle)) keep each other alive"
    }
    return "\(property) holds \(subject(of: cycle)) that keeps its owner, \(owner)"
  }

  private static func subject(of cycle: Cycle) -> String {
    let closure = "a " + cycle.blamed.point.function.file.closureNoun
    if cycle.steps[0].isVariable { return closure }
    switch cycle.blamed.kind {
    case .boundMethod: return "a method reference"
    case .subscription: return "a subscription"
    case .capture(_, let localFunction, _) where localFunction != .none: return "a local function"
    default: return closure
    }
  }

  private static func fix(for cycle: Cycle, in project: Project) -> Fix {
    let name = project.spelling(of: cycle.capturedName ?? .receiver)
    func change(_ action: Fix.Action, _ advice: String) -> Fix.Change {
      Fix.Change(action, name, at: cycle.blamed.point.location, advice: advice)
    }

    // The closure is in a `var` that it captures, as when it calls itself.
    if cycle.steps[0].isVariable {
      let isObjectiveC = cycle.blamed.point.function.file.isObjectiveC
      let rewrite =
        isObjectiveC
        ? "declare \(name) __weak instead of __block" : "use a local func or a weak var"
      return Fix(
        change(.restructure, rewrite), change(.clear, "set \(name) to nil when the work ends"))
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
    case .capture(_, _, isOnlyPassedOn: true) where cycle.loopsByCapture.count == 1:
      return Fix(change(.captureWeakly, "move [weak \(name)] to this outer closure"))
    default:
      return Fix(.weakenCaptures(of: cycle, in: project))
    }
  }
}
