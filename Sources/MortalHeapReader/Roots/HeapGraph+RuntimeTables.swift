import MortalGraph
import MortalHeapGraph
import MortalImage

extension HeapGraph {
  /// Keeps stale words in the Swift runtime's own tables from hiding a leak.
  ///
  /// The runtime does not zero the memory of its caches of types, so they can hold stale pointers.
  /// They never own an object of the user's.
  mutating func weakenStaleWordsInRuntimeTables() {
    let runtimeData = Root.libraryData(image: LibraryName.swiftRuntime)
    // Search from the end: globals come last, after what may be many tasks.
    guard let runtime = tracingRoots.last(where: { root(at: $0) == runtimeData }) else { return }
    var tables = rawMemory(reachedFrom: runtime)
    guard !edgesToUserObjects(from: tables).isEmpty else { return }

    // A block that anything else points at is no such table, and neither is what it reaches.
    var shared: [Node] = []
    for node in links.nodes where node != runtime && !tables.contains(node) {
      for edge in links.edges(from: node) where tables.contains(links.target(of: edge)) {
        shared.append(links.target(of: edge))
      }
    }
    while let node = shared.popLast() {
      if tables.remove(node) != nil { shared += targets(of: node) }
    }
    // Tracing does not follow a weak edge.
    labels.append(EdgeLabel(.weak))
    for edge in edgesToUserObjects(from: tables) { labelOfEdge[edge] = UInt32(labels.count - 1) }
  }

  private func rawMemory(reachedFrom start: Node) -> Set<Node> {
    var reached = Set<Node>()
    var waiting = [start]
    while let node = waiting.popLast() {
      waiting += targets(of: node).filter {
        self[$0].type == NodeTypeTable.raw && reached.insert($0).inserted
      }
    }
    return reached
  }

  private func edgesToUserObjects(from nodes: Set<Node>) -> [Int] {
    nodes.flatMap(links.edges(from:)).filter { isUserObject(links.target(of: $0)) }
  }
}
