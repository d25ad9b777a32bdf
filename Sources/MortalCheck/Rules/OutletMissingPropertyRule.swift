import MortalNib
import MortalReport

/// A nib connects an outlet that its class does not have.
enum OutletMissingPropertyRule: CheckRule {
  static let rule = Rule.outletMissingProperty

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.nibs.flatMap { nib in
      var seen: Set<String> = []
      return nib.outlets.compactMap { outlet -> Finding? in
        let types = nib.classes[outlet.source]
        guard let type = types.first,
          types.allSatisfy({ lacks(outlet, in: $0, nib: nib, evidence: evidence) }),
          seen.insert("\(outlet.source) \(outlet.label)").inserted
        else { return nil }
        let name = evidence.project.spelling(of: type)
        let isHidden = evidence.property(forOutlet: outlet.label, of: type, in: nib) != nil
        let lack = isHidden ? "does not mark it @IBOutlet" : "has no such property"
        return finding(
          "the outlet '\(outlet.label)' is connected, but \(name) \(lack); loading "
            + (nib.isForMac ? "logs a failure" : "crashes"),
          at: nib.location(line: outlet.line),
          chain: [
            nib.link(outlet, phrase: "connects \(outlet.label)"),
            evidence.link(to: type, via: outlet.label, phrase: lack, at: type.place),
          ], target: nib.nib.objects[outlet.destination].className,
          fix: "remove the connection, or declare @IBOutlet var \(outlet.label) in \(name)",
          doubt: evidence.doubtAboutSources)
      }
    }
  }

  private static func lacks(
    _ outlet: Nib.Connection, in type: TypeEntity, nib: ProjectNib, evidence: Evidence
  ) -> Bool {
    guard let base = evidence.frameworkBase(of: type),
      evidence.frameworkRetains(outlet, in: nib) == nil,
      !NibCalls.inheritedOutlets(of: base.name).contains(outlet.label)
    else { return false }
    if let property = evidence.property(forOutlet: outlet.label, of: type, in: nib) {
      return !property.fact.traits.contains(.exposed)
        && !type.lineage.contains { $0.kind == .protocol && $0.members[property.name] != nil }
        && !type.lineage.contains {
          $0.declaration?.fact.traits.contains(.exposed) == true
            && $0.declaration?.file.facts.header.isObjectiveC == false
        }
    }
    let setter = Name("set" + outlet.label.capitalizedFirst)
    return !type.lineage.contains { ancestor in
      ancestor.members[setter] != nil
        || ancestor.members[Name(outlet.label)]?.properties.isEmpty == false
        || ancestor.members["setValue"]?.functions.contains(where: takesUndefinedKeys) == true
    }
  }

  private static func takesUndefinedKeys(_ method: Function) -> Bool {
    method.fact.selector == "setValue:forUndefinedKey:"
      || method.parameters.last?.label == "forUndefinedKey"
  }
}
