import MortalGraph

/// Tells which references the loader may add on a framework's behalf without causing a leak.
///
/// The frameworks break their own loops in ways that a nib does not show. So the loader retains
/// nothing that might lead back, and any cycle after a load is made of the user's own outlets.
struct PossibleCycles {
  private let nib: Nib
  private let groups: StrongComponents

  init(in nib: Nib, isStandIn: (Int) -> Bool) {
    var held = [[Node]](repeating: [], count: nib.objects.count)
    for object in nib.objects {
      if let holder = object.parent ?? nib.sceneController(keeping: object) {
        held[holder].append(Node(object.index))
      }
    }
    for connection in nib.connections
    where nib.retains(connection) == true
      || connection.kind.isOutlet && !isStandIn(connection.source)
    {
      held[connection.source] += connection.destinations.map(Node.init)
    }
    (self.nib, groups) = (nib, StrongComponents(of: CompactGraph(adjacency: held)))
  }

  func isSafe(from source: Int, to destination: Int) -> Bool {
    // The object of a placeholder may keep anything.
    nib.objects[destination].role == .object
      && groups.component(of: Node(source)) != groups.component(of: Node(destination))
  }
}
