import MortalGraph
import MortalNib
import MortalReport

/// Strong outlets close a loop, alone or with the references from a view to its subviews.
enum OutletCycleRule: SourceRule {
  static let rule = Rule.outletCycle

  /// A strong reference between two objects of a nib.
  private struct Reference {
    let holder: Int
    let held: Int
    /// It is `nil` if the holder contains the object.
    var outlet: Nib.Connection?
    /// The project's property behind the outlet.
    var property: Property?
  }

  /// Where an outlet leads, from the clearest back reference to the least clear.
  ///
  /// The objects of a nib come after their containers.
  private enum Direction: Comparable {
    case toOwner
    case fromNestedObjectOutwards
    case toEarlierTopLevelObject
    case fromNestedObjectOnwards
    case fromTopLevelObjectOnwards
  }

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    var findings: [SourceFinding] = []
    var reported: Set<Property> = []
    for nib in evidence.nibs {
      for loop in loops(in: nib, evidence: evidence) {
        let types = loop.compactMap { nib.type(of: $0.holder) }
        guard types.allSatisfy({ evidence.lifetimes.span(of: $0) != .immortal }),
          let property = loop.last?.property, reported.insert(property).inserted
        else { continue }
        findings.append(finding(for: loop, closedBy: property, in: nib, evidence: evidence))
      }
    }
    return findings
  }

  /// The loops that have to be broken so that none is left. Each ends in the outlet to make weak.
  private static func loops(in nib: ProjectNib, evidence: Evidence) -> [[Reference]] {
    let byHolder = referencesByHolder(in: nib, evidence: evidence)
    // The graph numbers its edges in this same order.
    let references = byHolder.flatMap(\.self)
    let graph = CompactGraph(adjacency: byHolder.map { $0.map { Node($0.held) } })
    let components = StrongComponents(of: graph)
    let candidates = references.indices.filter { edge in
      let reference = references[edge]
      return reference.property != nil
        && components.component(of: Node(reference.holder))
          == components.component(of: Node(reference.held))
    }
    let clearestFirst = candidates.sorted {
      direction(of: references[$0], in: nib) < direction(of: references[$1], in: nib)
    }

    var loops: [[Reference]] = []
    var finder = PathFinder(graph: graph)
    var cut: Set<Int> = []
    for edge in clearestFirst {
      let closing = references[edge]
      var loop = [closing]
      if closing.held != closing.holder {
        func isUncut(_ edge: Int) -> Bool { !cut.contains(edge) }
        let way = finder.shortestPath(from: Node(closing.held), following: isUncut) {
          $0 == closing.holder
        }
        guard let way else { continue }
        loop = way.map { references[$0.edge] } + loop
      }
      cut.insert(edge)
      loops.append(loop)
    }
    return loops
  }

  private static func direction(of reference: Reference, in nib: ProjectNib) -> Direction {
    let holder = nib[reference.holder]
    let held = nib[reference.held]
    let isSceneController = nib.nib.scenes.contains { $0.controller == held.index }
    if held.role == .owner || isSceneController { return .toOwner }

    let leadsToTopLevel = held.parent == nil
    let leadsBack = held.index <= holder.index
    if holder.parent != nil {
      return leadsToTopLevel || leadsBack ? .fromNestedObjectOutwards : .fromNestedObjectOnwards
    }
    return leadsToTopLevel && leadsBack ? .toEarlierTopLevelObject : .fromTopLevelObjectOnwards
  }

  private static func referencesByHolder(in nib: ProjectNib, evidence: Evidence) -> [[Reference]] {
    var references = [[Reference]](repeating: [], count: nib.nib.objects.count)
    let ownerRetains = nib.ownerType?.inherits(anyOf: NibCalls.retainingOwners) == true
    for object in nib.nib.objects {
      var container = object.parent ?? nib.nib.sceneController(keeping: object)
      if container == nil, object.isTopLevel, ownerRetains { container = nib.nib.owner?.index }
      guard let container else { continue }
      references[container].append(Reference(holder: container, held: object.index))
    }
    for outlet in nib.outlets {
      let type = nib.type(of: outlet.source)
      let property = type.flatMap { nib.property(forOutlet: outlet.label, of: $0) }
      let retains =
        if let property {
          staysStrong(property, evidence: evidence)
        } else {
          evidence.frameworkRetains(outlet, in: nib) == true
        }
      guard retains else { continue }
      references[outlet.source] += outlet.destinations.map {
        Reference(holder: outlet.source, held: $0, outlet: outlet, property: property)
      }
    }
    return references
  }

  /// Whether an outlet is strong, and the code does not clear it in time.
  private static func staysStrong(_ property: Property, evidence: Evidence) -> Bool {
    property.isStored && property.strength == .strong && evidence.counting.retains(property)
      && !evidence.releases.isCleared(property)
  }

  private static func finding(
    for loop: [Reference], closedBy property: Property, in nib: ProjectNib, evidence: Evidence
  ) -> SourceFinding {
    let name = evidence.project.spelling(of: property)
    let owner = nib[loop[0].holder].className
    let site = property.site.location
    return finding(
      "the strong outlet '\(name)' refers back to \(owner), which closes a retain cycle", at: site,
      chain: .loop(loop.map { link($0, in: nib) }),
      fix: Fix(.declareWeak(property, in: evidence.analysis)),
      doubt: doubt(about: loop, in: nib, evidence: evidence),
      repair: evidence.repairs.weakening(property))
  }

  private static func doubt(about loop: [Reference], in nib: ProjectNib, evidence: Evidence)
    -> Doubt?
  {
    let first = loop[0].holder
    var types = loop.compactMap { nib.type(of: $0.holder) }
    if let controller = nib.controller(owning: nib[first]) { types.append(controller) }
    if let lasting = types.first(where: { evidence.lifetimes.span(of: $0) != .mortal }) {
      return .mayBeImmortal(evidence.project.spelling(of: lasting))
    }
    return evidence.nibLoading.doubt(about: first, in: nib)
  }

  private static func link(_ reference: Reference, in nib: ProjectNib) -> ChainLink {
    let holder = nib[reference.holder]
    let label = reference.outlet?.label
    return ChainLink(
      holder: holder.className, via: label ?? "", phrase: label.map { ".\($0)" } ?? "contains",
      at: nib.location(line: reference.outlet?.line ?? holder.line))
  }
}
