import MortalNib
import MortalReport

/// A weak outlet is all that refers to a top-level object, or to one that the code takes out.
enum OutletWeakSoleOwnerRule: CheckRule {
  static let rule = Rule.outletWeakSoleOwner

  private struct Outlet {
    let connection: Nib.Connection
    let type: TypeEntity
    let property: Property
  }

  static func findings(in evidence: Evidence) -> [Finding] {
    var reported: Set<Property> = []
    return evidence.nibs.flatMap { nib in
      let verdicts = Dictionary(
        uniqueKeysWithValues: nib.nib.verdicts(under: nib.policy).map { ($0.object, $0) })
      return weakOutlets(in: nib, evidence: evidence).compactMap { outlet -> Finding? in
        guard !reported.contains(outlet.property) else { return nil }
        let found =
          if let verdict = verdicts[outlet.connection.destination] {
            topLevel(outlet, verdict: verdict, in: nib, evidence: evidence)
          } else {
            takenOut(outlet, in: nib, evidence: evidence)
          }
        if found != nil { reported.insert(outlet.property) }
        return found
      }
    }
  }

  /// The weak outlets to objects that no other connection may keep.
  private static func weakOutlets(in nib: ProjectNib, evidence: Evidence) -> [Outlet] {
    var (weak, kept) = ([Outlet](), Set<Int>())
    for connection in nib.nib.connections where nib.nib.retains(connection) != false {
      guard connection.kind == .outlet, let type = nib.type(of: connection.source),
        let property = evidence.property(forOutlet: connection.label, of: type, in: nib),
        property.fact.strength == .weak
      else {
        kept.formUnion(connection.destinations)
        continue
      }
      weak.append(Outlet(connection: connection, type: type, property: property))
    }
    return weak.filter {
      !kept.contains($0.connection.destination)
        && nib.nib.objects[$0.connection.destination].role == .object
    }
  }

  private static func topLevel(
    _ outlet: Outlet, verdict: Verdict, in nib: ProjectNib, evidence: Evidence
  ) -> Finding? {
    let object = nib.nib.objects[verdict.object]
    let statement = "only the weak outlet '\(outlet.connection.label)' refers to a top-level object"
    if verdict.keepers.contains(.application) {
      guard object.customClass != nil, object.stockClass == "NSObject",
        evidence.lifetimes.span(of: outlet.type) == .immortal,
        outlet.connection.label != "delegate",
        !nib.outlets.contains(where: {
          $0.destination == object.index && nib.nib.objects[$0.source].role != .object
        })
      else { return nil }
      return finding(
        statement + ", so it has no owner", for: outlet, in: nib, evidence: evidence,
        doubt: "the objects of the main nib are never released")
    }
    // An object that is put somewhere right after loading is kept there in time.
    guard verdict.fate != .kept,
      evidence.uses(of: outlet.property, .handedOver, .stored, .putBack).isEmpty,
      !outlet.property.file.facts.header.isObjectiveC,
      let owner = nib.nib.owner.flatMap({ nib.type(of: $0.index) }),
      evidence.frameworkBase(of: owner) != nil,
      !NibCalls.keepingOwners.contains(where: owner.inherits)
    else { return nil }
    return finding(
      statement + ", so it is freed after loading", for: outlet, in: nib, evidence: evidence,
      doubt: owner.inherits("UIViewController")
        || evidence.analysis.usage.carelessOwners.contains(owner)
        ? nil : "the code that loads the nib may keep its objects")
  }

  private static func takenOut(_ outlet: Outlet, in nib: ProjectNib, evidence: Evidence) -> Finding?
  {
    let property = outlet.property
    guard evidence.uses(of: property, .assigned).isEmpty,
      evidence.uses(of: property, .stored).isEmpty
    else { return nil }
    let returns = evidence.uses(of: property, .putBack, .toggled)
    for removal in evidence.uses(of: property, .takenOut, .toggled) {
      // One that is put straight back lives on in the autorelease pool, and set-up comes first.
      guard !evidence.uses(of: property, .putBack).contains(where: removal.leads),
        let again = returns.first(where: { !evidence.lifetimes.runsOnce($0.function) })
      else { continue }
      return finding(
        "the weak outlet '\(outlet.connection.label)' can lose its object at "
          + "\(removal.place.shortText), and needs it again at \(again.place.shortText)",
        for: outlet, in: nib, evidence: evidence, doubt: nil)
    }
    return nil
  }

  private static func finding(
    _ statement: String, for outlet: Outlet, in nib: ProjectNib, evidence: Evidence, doubt: String?
  ) -> Finding {
    let (label, place) = (outlet.connection.label, outlet.property.place)
    return finding(
      statement, at: place.location,
      chain: [
        nib.link(outlet.connection, phrase: "connects \(label)"),
        evidence.link(to: outlet.type, via: label, phrase: ".\(label) (weak)", at: place),
      ], target: nib.nib.objects[outlet.connection.destination].className,
      fix: "remove 'weak' from \(label)", doubt: doubt)
  }
}
