import MortalGraph

extension HeapGraph {
  /// Keeps stale words in the Swift runtime's own tables from hiding a leak.
  ///
  /// The runtime allocates its caches of types without clearing them, and they own no instance of
  /// the user's. A block counts as such a table only if nothing but the runtime points at it.
  mutating func weakenStaleWords(inTablesOf runtime: Node) {
    var tables = Set<Node>()
    var waiting = [runtime]
    while let node = waiting.popLast() {
      for target in targets(of: node)
      where self[target].type == ShapeCatalog.rawType && tables.insert(target).inserted {
        waiting.append(target)
      }
    }
    guard !edgesToUsersObjects(from: tables).isEmpty else { return }

    for node in links.nodes where node != runtime && !tables.contains(node) {
      for edge in links.edges(from: node) where tables.contains(links.target(of: edge)) {
        waiting.append(links.target(of: edge))
      }
    }
    while let shared = waiting.popLast() {
      if tables.remove(shared) != nil { waiting += targets(of: shared) }
    }
    labels.append(EdgeLabel(strength: .weak, place: Place()))
    for edge in edgesToUsersObjects(from: tables) { labelOfEdge[edge] = UInt32(labels.count - 1) }
  }

  private func targets(of node: Node) -> [Node] {
    links.edges(from: node).map(links.target(of:))
  }

  private func edgesToUsersObjects(from nodes: Set<Node>) -> [Int] {
    nodes.flatMap(links.edges(from:)).filter { type(of: links.target(of: $0)).isUserClass }
  }
}
