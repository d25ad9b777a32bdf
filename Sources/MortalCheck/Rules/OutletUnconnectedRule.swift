import MortalNib
import MortalReport

/// An implicitly unwrapped outlet is used, and nothing connects or assigns it.
enum OutletUnconnectedRule: SourceRule {
  static let rule = Rule.outletUnconnected

  /// An object of a nib that is an instance of one of the project's classes.
  private struct Instance {
    let nib: ProjectNib
    let object: Nib.Object
  }

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    let instances = instancesByClass(in: evidence.nibs)
    let connected = connectedLabelsByClass(in: evidence.nibs)
    var findings: [SourceFinding] = []
    for type in evidence.project.types {
      guard let instance = instances[type] else { continue }
      let labels = connected[type.name] ?? []
      for outlet in type.storedProperties {
        guard labels.isDisjoint(with: [outlet.name, outlet.fact.runtimeName]),
          let use = forcedUse(ofUnassigned: outlet, evidence: evidence)
        else { continue }
        findings.append(
          finding(for: outlet, of: type, usedAt: use, in: instance, evidence: evidence))
      }
    }
    return findings + evidence.nibs.compactMap { missingView(in: $0, evidence: evidence) }
  }

  /// For each class, the object in which its outlets are best connected.
  private static func instancesByClass(in nibs: [ProjectNib]) -> [TypeEntity: Instance] {
    var instances: [TypeEntity: Instance] = [:]
    for nib in nibs {
      let sources = Set(nib.outlets.map(\.source))
      for object in nib.nib.objects {
        // A view with no outlets may only stand in for a class that loads its own nib.
        let isPreferred = object.parent == nil && sources.contains(object.index)
        for type in nib.classes[object.index].flatMap(\.lineage) {
          if isPreferred || instances[type] == nil {
            instances[type] = Instance(nib: nib, object: object)
          }
        }
      }
    }
    return instances
  }

  /// This goes by names, so a connection counts for a class of that name in any target.
  private static func connectedLabelsByClass(in nibs: [ProjectNib]) -> [Name: Set<Name>] {
    var labels: [Name: Set<Name>] = [:]
    for nib in nibs {
      for outlet in nib.outlets {
        let lineage = nib.classes[outlet.source].flatMap(\.lineage).map(\.name)
        var names = [Name(nib[outlet.source].className)] + lineage
        // Loading ignores the class of File's Owner, so a renamed class still loads its own nib.
        let isOfUnknownOwner = outlet.source == nib.nib.owner?.index && lineage.isEmpty
        if isOfUnknownOwner { names.append(Name(nib.resourceName)) }
        for name in names {
          let properties = ProjectNib.propertyNames(forOutlet: outlet.label)
          labels[name, default: []].formUnion(properties.map { Name($0) })
        }
      }
    }
    return labels
  }

  /// The surest use that traps on `nil`, if no code assigns the outlet or tests it.
  private static func forcedUse(ofUnassigned outlet: Property, evidence: Evidence) -> ProgramPoint?
  {
    let traits = outlet.fact.traits
    guard traits.isSuperset(of: [.outlet, .implicitlyUnwrapped]), !traits.contains(.override),
      outlet.getter == nil, !evidence.outlets.unresolvedStores.contains(outlet.name),
      evidence.outlets.points(where: outlet, is: .assigned, .checked).isEmpty
    else { return nil }
    // The outlet's own observers run only when something sets it.
    let uses = evidence.outlets.points(where: outlet, is: .read).filter {
      $0.function.name != outlet.name || ![.willSet, .didSet].contains($0.function.kind)
    }
    return uses.first { doubt(aboutUseAt: $0, evidence: evidence) == nil } ?? uses.first
  }

  /// A class that serves several nibs often uses an outlet only for those that connect it.
  private static func doubt(aboutUseAt use: ProgramPoint, evidence: Evidence) -> Doubt? {
    if use.function.file.isTest { return .onlyInTests }
    if use.block.isOnOneBranch { return "the outlet is used only under some condition" }
    return evidence.unusedCode.doubt(about: use.function)
  }

  /// An outlet that is given to an optional parameter or property does not trap.
  private static func doubt(aboutPassing outlet: Property, evidence: Evidence) -> Doubt? {
    let reads = evidence.outlets.points(where: outlet, is: .read)
    let handovers = evidence.outlets.points(where: outlet, is: .passed, .stored)
    return reads.count > handovers.count
      ? nil : "the outlet is only passed to other code, which may accept nil"
  }

  private static func finding(
    for outlet: Property, of type: TypeEntity, usedAt use: ProgramPoint, in instance: Instance,
    evidence: Evidence
  ) -> SourceFinding {
    let name = evidence.project.spelling(of: outlet)
    let nib = instance.nib
    let links = [
      nib.link(via: name, phrase: "does not connect \(name)", line: instance.object.line),
      evidence.chains.link(from: type, via: name, phrase: ".\(name)", at: outlet.site),
    ]
    let fix = Fix(
      Fix.Change(.reconnect, name, at: links[0].location, advice: "connect \(name) in \(nib.name)"),
      Fix.Change(.restructure, name, at: outlet.site.location, advice: "remove the outlet"))
    return finding(
      "the outlet '\(name)' is used at \(use.shortText), but nothing connects or assigns it",
      at: outlet.site.location, chain: .path(links, to: "nil"), fix: fix,
      doubt: evidence.doubtAboutConnections
        ?? evidence.nibLoading.doubt(about: instance.object.index, in: nib)
        ?? doubt(aboutUseAt: use, evidence: evidence)
        ?? doubt(aboutPassing: outlet, evidence: evidence))
  }

  /// A view controller's own nib must give it a view.
  private static func missingView(in nib: ProjectNib, evidence: Evidence) -> SourceFinding? {
    guard let owner = nib.nib.owner, let type = nib.ownerType,
      type.inherits(anyOf: FrameworkClasses.viewControllers),
      evidence.frameworkBase(of: type) != nil
    else { return nil }
    // `ProfileViewController` loads the nib of its own name, or else `ProfileView`.
    let hasOwnersName = owner.className == nib.resourceName
    guard hasOwnersName || owner.className == nib.resourceName + "Controller" else { return nil }

    let isConnected = nib.outlets.contains { $0.source == owner.index && $0.label == "view" }
    let makesOwnView = type.lineage.contains {
      $0.members["loadView"] != nil || evidence.outlets.typesWithAssignedView.contains($0)
    }
    guard !isConnected, !makesOwnView else { return nil }

    let site = nib.location(line: owner.line)
    let links = [
      nib.link(via: "view", phrase: "does not connect view", line: owner.line),
      evidence.chains.link(from: type, via: "view", phrase: ".view", at: type.site),
    ]
    let advice = "connect the view outlet of File's Owner"
    return finding(
      "the 'view' outlet of \(owner.className) is not connected, so loading its view crashes",
      at: site, chain: .path(links, to: "nil"),
      fix: Fix(Fix.Change(.reconnect, "view", at: site, advice: advice)),
      doubt: hasOwnersName
        ? evidence.nibLoading.doubt(about: owner.index, in: nib)
        : "the controller may load its view from elsewhere")
  }
}
