import MortalNib
import MortalReport

/// A nib connects an outlet that its class does not have.
enum OutletMissingPropertyRule: SourceRule {
  static let rule = Rule.outletMissingProperty

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    evidence.nibs.flatMap { nib in
      // An outlet collection has a connection for each of its objects.
      var reportedLabels: [Int: Set<String>] = [:]
      var groups: [BrokenConnections] = []
      for outlet in nib.outlets {
        let types = nib.classes[outlet.source]
        guard let type = types.first,
          !types.contains(where: { mayHave(outlet, $0, in: nib, evidence: evidence) }),
          reportedLabels[outlet.source, default: []].insert(outlet.label).inserted
        else { continue }
        let isDeclared = nib.property(forOutlet: outlet.label, of: type) != nil
        let fault = isDeclared ? "does not mark it @IBOutlet" : "has no such property"
        BrokenConnections.add(
          outlet, at: outlet.source, of: type, fault: fault, in: nib, to: &groups)
      }
      return groups.map { $0.finding(in: evidence, each: finding) }
    }
  }

  private static func finding(
    for outlet: Nib.Connection, in group: BrokenConnections, evidence: Evidence
  ) -> SourceFinding {
    let nib = group.nib
    let type = group.type
    let label = outlet.label
    let name = evidence.project.spelling(of: type)
    let site = nib.location(line: outlet.line)
    let links = [
      nib.link(outlet, phrase: "connects \(label)"),
      evidence.chains.link(from: type, via: label, phrase: group.fault, at: type.site),
    ]
    let declaration = type.isInObjectiveC ? "an IBOutlet property" : "@IBOutlet var"
    let fix = Fix(
      Fix.Change(.reconnect, label, at: site, advice: "remove the connection"),
      Fix.Change(
        .reconnect, label, at: type.site?.location,
        advice: "declare \(declaration) \(label) in \(name)"))
    let labels = group.labels
    let subject = labels.count == 1 ? "outlet \(labels.text) is" : "outlets \(labels.text) are"
    let consequence = nib.isForMac ? "logs a failure" : "crashes"
    let doubt =
      evidence.doubtAboutMembers ?? evidence.nibLoading.doubt(about: group.object, in: nib)
      ?? doubtAboutSubclasses(for: group, evidence: evidence)
      ?? (nib.isForMac ? "on macOS, the rest of the nib still loads" : nil)
    return finding(
      "the \(subject) connected, but \(name) \(group.fault); loading \(consequence)", at: site,
      chain: .path(links, to: nib[outlet.destination].className), fix: fix, doubt: doubt)
  }

  /// The class that a nib gives to File's Owner is only a hint, since code passes the owner in.
  private static func doubtAboutSubclasses(for group: BrokenConnections, evidence: Evidence)
    -> Doubt?
  {
    guard group.nib[group.object].role == .owner else { return nil }
    let hasAll = group.type.descendants.contains { subclass in
      group.connections.allSatisfy { mayHave($0, subclass, in: group.nib, evidence: evidence) }
    }
    return hasAll ? "File's Owner may be an instance of a subclass that has the outlet" : nil
  }

  /// Whether loading may find something in a class to set for an outlet.
  private static func mayHave(
    _ outlet: Nib.Connection, _ type: TypeEntity, in nib: ProjectNib, evidence: Evidence
  ) -> Bool {
    guard let base = evidence.frameworkBase(of: type) else { return true }
    if evidence.frameworkRetains(outlet, in: nib) != nil { return true }
    if NibCalls.inheritedOutlets(of: base.name).contains(outlet.label) { return true }
    if nib.nib.platform == .tvOS, NibCalls.tvOSOutlets.contains(outlet.label) { return true }
    if let property = nib.property(forOutlet: outlet.label, of: type) {
      return isVisibleToObjectiveC(property, of: type)
    }
    let setter = Name("set" + outlet.label.capitalizedFirst)
    return type.lineage.contains { ancestor in
      ancestor.members[setter] != nil
        || ancestor.members[Name(outlet.label)]?.properties.isEmpty == false
        || ancestor.members["setValue"]?.functions.contains(where: takesUndefinedKeys) == true
    }
  }

  /// A property needs no attribute if it meets a protocol, or if its class has `@objcMembers`.
  private static func isVisibleToObjectiveC(_ property: Property, of type: TypeEntity) -> Bool {
    if property.fact.traits.contains(.exposed) { return true }
    return type.lineage.contains { ancestor in
      if ancestor.kind == .protocol, ancestor.members[property.name] != nil { return true }
      guard let declaration = ancestor.declaration else { return false }
      return declaration.fact.traits.contains(.exposed) && !declaration.file.isObjectiveC
    }
  }

  private static func takesUndefinedKeys(_ method: Function) -> Bool {
    method.fact.selector == "setValue:forUndefinedKey:"
      || method.parameters.last?.label == "forUndefinedKey"
  }
}
