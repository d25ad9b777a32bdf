import MortalNib
import MortalReport

/// A nib sends an action to an object whose class has no such method.
enum ActionMissingRule: SourceRule {
  static let rule = Rule.actionMissing

  /// A class with one of these methods can answer any selector.
  private static let forwardingSelectors = ["forwardInvocation:", "forwardingTargetForSelector:"]

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    var selectorsByType: [TypeEntity: Set<String>] = [:]
    func lacks(_ selector: String, in type: TypeEntity) -> Bool {
      guard !mayInherit(selector, type, evidence: evidence) else { return false }
      let known = selectorsByType[type] ?? selectors(of: type, in: evidence.project)
      selectorsByType[type] = known
      return !known.contains(selector) && known.isDisjoint(with: forwardingSelectors)
    }

    return evidence.nibs.flatMap { nib in
      var groups: [BrokenConnections] = []
      for action in nib.nib.connections where action.kind == .action {
        let types = nib.classes[action.destination]
        guard let type = types.first, types.allSatisfy({ lacks(action.label, in: $0) }) else {
          continue
        }
        BrokenConnections.add(
          action, at: action.destination, of: type, fault: "has no such method", in: nib,
          to: &groups)
      }
      return groups.map { $0.finding(in: evidence, each: finding) }
    }
  }

  private static func finding(
    for action: Nib.Connection, in group: BrokenConnections, evidence: Evidence
  ) -> SourceFinding {
    let nib = group.nib
    let type = group.type
    let selector = action.label
    let name = evidence.project.spelling(of: type)
    let site = nib.location(line: action.line)
    let consequence = nib.isForMac ? "the control does nothing" : "sending the action crashes"
    let links = [
      nib.link(action, phrase: "sends \(selector) from a \(nib[action.source].className)"),
      evidence.chains.link(from: type, via: selector, phrase: group.fault, at: type.site),
    ]
    let fix = Fix(
      Fix.Change(.reconnect, selector, at: site, advice: "remove the connection"),
      Fix.Change(
        .reconnect, selector, at: type.site?.location,
        advice: "add an \(type.isInObjectiveC ? "" : "@")IBAction with that selector to \(name)"))
    let labels = group.labels
    let subject = labels.count == 1 ? "action \(labels.text) is" : "actions \(labels.text) are"
    return finding(
      "the \(subject) connected, but \(name) \(group.fault); \(consequence)", at: site,
      chain: .path(links, to: "nothing"), fix: fix,
      doubt: doubt(about: group, evidence: evidence))
  }

  private static func doubt(about group: BrokenConnections, evidence: Evidence) -> Doubt? {
    let nib = group.nib
    if let doubt = evidence.doubtAboutMembers { return doubt }
    // An action is sent only if its control is loaded, and that may be a prototype cell's.
    let doubts = group.connections.map {
      evidence.nibLoading.doubt(about: $0.source, in: nib) ?? doubt(aboutSenderOf: $0, in: nib)
    }
    if !doubts.contains(where: { $0 == nil }) { return doubts[0] }
    if group.connections.allSatisfy({ leadsFromCellToOwner($0, in: nib) }) {
      return "a list loads the nib of a cell with no owner, and the action then has no target"
    }
    let known = selectors(of: group.type, in: evidence.project)
    if nib.isForMac, group.connections.allSatisfy({ known.contains($0.label + ":") }) {
      return "the selector lacks only its final colon, which AppKit may add"
    }
    let isRewired = group.type.lineage.contains(
      where: evidence.outlets.typesThatRewireActions.contains)
    return isRewired ? "the class changes some actions in code, and may replace this one" : nil
  }

  /// Whether an action goes to File's Owner from a cell that has the nib to itself.
  private static func leadsFromCellToOwner(_ action: Nib.Connection, in nib: ProjectNib) -> Bool {
    guard action.destination == nib.nib.owner?.index else { return false }
    return sequence(first: action.source) { nib[$0].parent }.contains {
      nib[$0].parent == nil && FrameworkClasses.cells.contains(Name(nib[$0].stockClass))
    }
  }

  /// Why the sender of an action may never send it.
  private static func doubt(aboutSenderOf action: Nib.Connection, in nib: ProjectNib) -> Doubt? {
    let sender = action.source
    let containers = sequence(first: sender) { nib[$0].parent }
    if containers.contains(where: { nib[$0].traits.contains(.inactive) }) {
      return "the control is hidden or disabled in the nib"
    }
    // A text field reports its changes as `editingChanged`.
    if nib[sender].stockClass == "UITextField", action.detail == "valueChanged" {
      return "a text field does not send the event valueChanged by itself"
    }
    // A gesture recogniser gets touches only from the view that has it.
    guard nib[sender].stockClass.hasSuffix("GestureRecognizer"), nib[sender].parent == nil,
      !nib.outlets.contains(where: { $0.destination == sender })
    else { return nil }
    return "the gesture recogniser that sends this action is attached to no view"
  }

  /// Whether a class may get an action from a framework.
  private static func mayInherit(_ selector: String, _ type: TypeEntity, evidence: Evidence) -> Bool
  {
    guard let base = evidence.frameworkBase(of: type),
      NibCalls.fullyListedClasses.contains(base.name)
    else { return true }
    return NibCalls.inheritedActions.contains(String(selector.prefix { $0 != ":" }))
  }

  private static func selectors(of type: TypeEntity, in project: Project) -> Set<String> {
    var selectors: Set<String> = []
    for members in type.lineage.flatMap(\.members.values) {
      for method in members.functions {
        selectors.formUnion(possibleSelectors(of: method, in: project))
      }
      for name in members.properties.map(project.spelling(of:)) {
        selectors.formUnion([name, "set\(name.capitalizedFirst):"])
      }
    }
    return selectors
  }

  /// `tap(sender:)` is `tapWithSender:`, but `move(to:)` is `moveTo:`, since Swift leaves `With`
  /// out beside a preposition. Both forms are accepted for any label.
  private static func possibleSelectors(of method: Function, in project: Project) -> [String] {
    guard method.fact.selector == .none else { return [project.spelling(of: method.fact.selector)] }
    let name = project.spelling(of: method.name)
    if name == "forwardingTarget" { return ["forwardingTargetForSelector:"] }
    let labels = method.parameters.map { project.spelling(of: $0.label) }
    guard let first = labels.first?.capitalizedFirst else { return [name] }
    let rest = ":" + labels.dropFirst().map { $0 + ":" }.joined()
    return first.isEmpty ? [name + rest] : [name + first + rest, name + "With" + first + rest]
  }
}
