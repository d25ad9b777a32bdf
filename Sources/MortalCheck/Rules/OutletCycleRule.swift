import MortalGraph
import MortalNib
import MortalReport

/// Strong outlets close a loop, alone or with the hold that a view has on its subviews.
enum OutletCycleRule: CheckRule {
  static let rule = Rule.outletCycle

  private struct Hold {
    let holder, held: Int
    var connection: Nib.Connection?
    var property: Property?
  }

  static func findings(in evidence: Evidence) -> [Finding] {
    var reported: Set<Property> = []
    return evidence.nibs.flatMap { nib in
      let byHolder = holds(in: nib, evidence: evidence)
      let holds = byHolder.flatMap { $0 }
      let graph = CompactGraph(adjacency: byHolder.map { $0.map { Node($0.held) } })
      let groups = StrongComponents(of: graph)
      var (finder, cut) = (PathFinder(graph: graph), Set<Int>())
      let ranks = holds.map { $0.property == nil ? 0 : rank($0, in: nib) }
      let suspects = holds.indices.sorted { ranks[$0] < ranks[$1] }
      return suspects.compactMap { edge -> Finding? in
        let back = holds[edge]
        guard let property = back.property,
          groups.component(of: Node(back.holder)) == groups.component(of: Node(back.held))
        else { return nil }
        let way =
          back.held == back.holder
          ? []
          : finder.shortestPath(from: Node(back.held), following: { !cut.contains($0) }) {
            $0 == back.holder
          }
        guard let way else { return nil }
        cut.insert(edge)
        let loop = way.map { holds[$0.edge] } + [back]
        guard
          !loop.contains(where: {
            nib.type(of: $0.holder).map(evidence.lifetimes.span) ?? .mortal != .mortal
          }),
          reported.insert(property).inserted
        else { return nil }
        let name = evidence.project.spelling(of: property)
        return finding(
          "the strong outlet '\(name)' refers back to \(nib.nib.objects[back.held].className), which keeps its holder",
          at: property.place.location, chain: loop.map { link($0, in: nib) },
          fix: "declare \(name) weak")
      }
    }
  }

  /// Lower for an outlet that more plainly points back. Objects come after their containers.
  private static func rank(_ hold: Hold, in nib: ProjectNib) -> Int {
    let (holder, held) = (nib.nib.objects[hold.holder], nib.nib.objects[hold.held])
    if held.role == .owner || nib.nib.scenes.contains(where: { $0.controller == held.index }) {
      return 0
    }
    if holder.parent != nil { return held.parent == nil || held.index <= holder.index ? 1 : 3 }
    return held.parent == nil && held.index <= holder.index ? 2 : 4
  }

  /// What each object keeps.
  private static func holds(in nib: ProjectNib, evidence: Evidence) -> [[Hold]] {
    var holds = [[Hold]](repeating: [], count: nib.nib.objects.count)
    let keeper = nib.nib.owner.flatMap { owner in
      nib.type(of: owner.index).map { NibCalls.keepingOwners.contains(where: $0.inherits) } == true
        ? owner.index : nil
    }
    for object in nib.nib.objects {
      let holder =
        object.parent ?? nib.nib.sceneController(keeping: object)
        ?? (object.isTopLevel ? keeper : nil)
      if let holder { holds[holder].append(Hold(holder: holder, held: object.index)) }
    }
    for outlet in nib.outlets {
      let property = nib.type(of: outlet.source).flatMap {
        evidence.property(forOutlet: outlet.label, of: $0, in: nib)
      }
      guard
        property.map({ isStrong($0, evidence: evidence) })
          ?? evidence.frameworkRetains(outlet, in: nib) == true
      else { continue }
      holds[outlet.source] += outlet.destinations.map {
        Hold(holder: outlet.source, held: $0, connection: outlet, property: property)
      }
    }
    return holds
  }

  /// An outlet that the code clears at a proper moment does not count.
  private static func isStrong(_ property: Property, evidence: Evidence) -> Bool {
    guard property.isStored, property.fact.strength == .strong, let owner = property.owner else {
      return false
    }
    if property.fact.traits.contains(.strongByDefault), !evidence.usesAutomaticCounting(owner) {
      return false
    }
    return !evidence.releases.isCleared(property)
  }

  private static func link(_ hold: Hold, in nib: ProjectNib) -> ChainLink {
    let (object, label) = (nib.nib.objects[hold.holder], hold.connection?.label)
    return ChainLink(
      holder: object.className, shortHolder: object.className, via: label ?? "",
      phrase: label.map { ".\($0)" } ?? "contains",
      location: nib.location(line: hold.connection?.line ?? object.line))
  }
}
