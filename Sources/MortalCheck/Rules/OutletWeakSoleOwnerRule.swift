import MortalNib
import MortalReport

/// Only a weak outlet refers to a top-level object, or to a view that the code detaches.
enum OutletWeakSoleOwnerRule: SourceRule {
  static let rule = Rule.outletWeakSoleOwner

  private struct Outlet {
    let nib: ProjectNib
    let connection: Nib.Connection
    let type: TypeEntity
    let property: Property
  }

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    var findings: [SourceFinding] = []
    var reported: Set<Property> = []
    for nib in evidence.nibs {
      // Only a top-level object has a verdict.
      let verdicts = Dictionary(grouping: nib.nib.verdicts(under: nib.policy), by: \.object)
      for outlet in weakOutlets(in: nib) where !reported.contains(outlet.property) {
        let verdict = verdicts[outlet.connection.destination]?.first
        guard let finding = finding(for: outlet, verdict: verdict, evidence: evidence) else {
          continue
        }
        findings.append(finding)
        reported.insert(outlet.property)
      }
    }
    return findings
  }

  /// The weak outlets to objects that no other connection may retain.
  private static func weakOutlets(in nib: ProjectNib) -> [Outlet] {
    var outlets: [Outlet] = []
    var retained: Set<Int> = []
    for connection in nib.nib.connections where nib.nib.retains(connection) != false {
      if connection.kind == .outlet, let type = nib.type(of: connection.source),
        let property = nib.property(forOutlet: connection.label, of: type),
        property.strength == .weak
      {
        outlets.append(Outlet(nib: nib, connection: connection, type: type, property: property))
      } else {
        retained.formUnion(connection.destinations)
      }
    }
    return outlets.filter {
      let object = $0.connection.destination
      return !retained.contains(object) && nib[object].role == .object
    }
  }

  private static func finding(for outlet: Outlet, verdict: Verdict?, evidence: Evidence)
    -> SourceFinding?
  {
    guard let verdict else { return detachedObject(of: outlet, evidence: evidence) }
    if verdict.keepers.contains(.application) {
      return objectOfMainNib(of: outlet, evidence: evidence)
    }
    return verdict.fate == .kept ? nil : topLevelObject(of: outlet, evidence: evidence)
  }

  /// A helper object in the main nib survives only because that nib is never released.
  private static func objectOfMainNib(of outlet: Outlet, evidence: Evidence) -> SourceFinding? {
    let nib = outlet.nib
    let object = nib[outlet.connection.destination]
    let isHelper = object.customClass != nil && object.stockClass == "NSObject"
    guard isHelper, evidence.lifetimes.span(of: outlet.type) == .immortal,
      outlet.connection.label != "delegate"
    else { return nil }
    // For example, the application refers to its delegate.
    let isKnownToPlaceholder = nib.outlets.contains {
      $0.destination == object.index && nib[$0.source].role != .object
    }
    guard !isKnownToPlaceholder else { return nil }
    return finding(
      aboutTopLevelObject(of: outlet) + ", so that object has no owner", for: outlet,
      evidence: evidence,
      doubt: "the objects of the main nib are never released")
  }

  private static func topLevelObject(of outlet: Outlet, evidence: Evidence) -> SourceFinding? {
    // Code that puts the object somewhere right after loading retains it in time.
    guard evidence.outlets.points(where: outlet.property, is: .passed, .stored, .attached).isEmpty,
      let owner = outlet.nib.ownerType,
      evidence.frameworkBase(of: owner) != nil, !owner.inherits(anyOf: NibCalls.retainingOwners)
    else { return nil }
    let dropsObjects =
      owner.inherits("UIViewController") || evidence.outlets.ownersThatDropObjects.contains(owner)
    return finding(
      aboutTopLevelObject(of: outlet) + ", which is freed after loading", for: outlet,
      evidence: evidence,
      doubt: dropsObjects ? nil : "the code that loads the nib may keep its objects")
  }

  private static func aboutTopLevelObject(of outlet: Outlet) -> String {
    "the weak outlet '\(outlet.connection.label)' is the only reference to a top-level object"
  }

  /// A view or a constraint dies when it is detached, so it cannot be attached again later.
  private static func detachedObject(of outlet: Outlet, evidence: Evidence) -> SourceFinding? {
    let property = outlet.property
    let log = evidence.outlets
    guard log.points(where: property, is: .assigned, .stored).isEmpty else { return nil }
    // An object that is attached again at once lives on in the autorelease pool.
    let attachments = log.points(where: property, is: .attached)
    let removals = log.points(where: property, is: .detached, .toggled).filter { removal in
      !attachments.contains(where: removal.leads)
    }
    let removal = removals.first { !$0.block.isOnOneBranch } ?? removals.first
    // Set-up code runs before any removal.
    let laterNeed = log.points(where: property, is: .attached, .toggled).first {
      !evidence.setUpCode.runsOnce($0.function)
    }
    guard let removal, let laterNeed else { return nil }
    return finding(
      "the weak outlet '\(outlet.connection.label)' can become nil at \(removal.shortText), "
        + "and is used again at \(laterNeed.shortText)",
      for: outlet, evidence: evidence,
      doubt: doubt(aboutDetaching: property, at: removal)
        ?? evidence.unusedCode.doubt(about: removal.function)
        ?? evidence.unusedCode.doubt(about: laterNeed.function))
  }

  /// Code often picks a layout once, or detaches a view only when its screen closes.
  private static func doubt(aboutDetaching outlet: Property, at removal: ProgramPoint) -> Doubt? {
    if !outlet.fact.traits.contains(.implicitlyUnwrapped) || outlet.file.isObjectiveC {
      return
        "using this outlet when it is nil does not crash, and its object may not be needed again"
    }
    return removal.block.isOnOneBranch
      ? "the object is detached only under a condition, which may never change" : nil
  }

  private static func finding(
    _ statement: String, for outlet: Outlet, evidence: Evidence, doubt: Doubt?
  ) -> SourceFinding {
    let label = outlet.connection.label
    let site = outlet.property.site
    let links = [
      outlet.nib.link(outlet.connection, phrase: "connects \(label)"),
      evidence.chains.link(from: outlet.type, via: label, phrase: ".\(label) (weak)", at: site),
    ]
    let target = outlet.nib[outlet.connection.destination].className
    let isObjectiveC = site.file.isObjectiveC
    let advice = isObjectiveC ? "declare \(label) strong" : "remove 'weak' from \(label)"
    let change = Fix.Change(.declareStrong, label, at: site.location, advice: advice)
    return finding(
      statement, at: site.location, chain: .path(links, to: target), fix: Fix(change),
      doubt: doubt ?? evidence.nibLoading.doubt(about: outlet.connection.source, in: outlet.nib),
      repair: evidence.repairs.strengthening(outlet.property))
  }
}
