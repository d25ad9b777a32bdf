import MortalNib
import MortalReport

/// A nib sends an action to an object whose class has no such method.
enum ActionMissingRule: CheckRule {
  static let rule = Rule.actionMissing

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.nibs.flatMap { nib in
      var selectors: [TypeEntity: Set<String>] = [:]
      func lacks(_ selector: String, in type: TypeEntity) -> Bool {
        guard let base = evidence.frameworkBase(of: type), NibCalls.plainBases.contains(base.name),
          !NibCalls.inheritedActions.contains(String(selector.prefix { $0 != ":" }))
        else { return false }
        let known = selectors[type] ?? Self.selectors(of: type, in: evidence.project)
        selectors[type] = known
        return known.isDisjoint(with: [
          selector, "forwardInvocation:", "forwardingTargetForSelector:",
        ])
      }
      return nib.nib.connections.compactMap { action -> Finding? in
        let types = nib.classes[action.destination]
        guard action.kind == .action, let type = types.first,
          types.allSatisfy({ lacks(action.label, in: $0) })
        else { return nil }
        let name = evidence.project.spelling(of: type)
        return finding(
          "the action '\(action.label)' is connected, but \(name) has no such method; "
            + (nib.isForMac ? "the control does nothing" : "sending it crashes"),
          at: nib.location(line: action.line),
          chain: [
            nib.link(
              action,
              phrase: "sends \(action.label) from a \(nib.nib.objects[action.source].className)"),
            evidence.link(
              to: type, via: action.label, phrase: "has no such method", at: type.place),
          ], target: "nothing",
          fix: "remove the connection, or add an @IBAction with that selector to \(name)",
          doubt: evidence.doubtAboutSources)
      }
    }
  }

  private static func selectors(of type: TypeEntity, in project: Project) -> Set<String> {
    var selectors: Set<String> = []
    for members in type.lineage.flatMap(\.members.values) {
      selectors.formUnion(members.functions.flatMap { spellings(of: $0, in: project) })
      for name in members.properties.map(project.spelling(of:)) {
        selectors.formUnion([name, "set\(name.capitalizedFirst):"])
      }
    }
    return selectors
  }

  /// The selectors that a method may have. Swift leaves out `With` beside a preposition.
  private static func spellings(of method: Function, in project: Project) -> [String] {
    func text(_ name: Name) -> String {
      name == .none ? "" : project.spelling(of: name, in: method.file)
    }
    guard method.fact.selector == .none else { return [text(method.fact.selector)] }
    let (name, labels) = (text(method.name), method.parameters.map { text($0.label) })
    if name == "forwardingTarget" { return ["forwardingTargetForSelector:"] }
    guard let first = labels.first?.capitalizedFirst else { return [name] }
    let rest = ":" + labels.dropFirst().map { $0 + ":" }.joined()
    return first.isEmpty ? [name + rest] : [name + first + rest, name + "With" + first + rest]
  }
}
