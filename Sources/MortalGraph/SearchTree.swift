/// The shortest paths from several starts, grown in waves so that earlier starts come first.
package struct SearchTree {
  private static let none = UInt32.max

  /// The nodes that have been reached, each after its parent.
  package private(set) var order: [Node] = []

  private let graph: CompactGraph
  private var reached: NodeSet
  private var arrivals: [(source: Node, edge: UInt32)]

  package init(graph: CompactGraph) {
    self.graph = graph
    reached = NodeSet(capacity: graph.nodeCount)
    // Only reached nodes have theirs written and read, so a small tree in a large graph is cheap.
    arrivals = Array(unsafeUninitializedCapacity: graph.nodeCount) { $1 = graph.nodeCount }
  }

  package func contains(_ node: Node) -> Bool { reached.contains(node) }

  package var unreached: NodeSet { reached.complement }

  /// The last hop of the path to a node; `nil` for a start.
  package func arrival(at node: Node) -> Hop? {
    guard contains(node) else { return nil }
    let (source, edge) = arrivals[Int(node)]
    return edge == Self.none ? nil : Hop(source: source, edge: Int(edge))
  }

  package func path(to node: Node) -> [Hop] {
    arrival(at: node).map { sequence(first: $0) { arrival(at: $0.source) }.reversed() } ?? []
  }

  /// Each start with all the nodes whose paths begin there, itself first.
  package var nodesByStart: [Node: [Node]] {
    var startOfNode: [Node: Node] = [:]
    return Dictionary(grouping: order) { node in
      let start = arrival(at: node).flatMap { startOfNode[$0.source] } ?? node
      startOfNode[node] = start
      return start
    }
  }

  /// Makes room for every node, so that a tree of the whole graph never has to be copied.
  package mutating func reserveForAll(with reserve: (inout [Node], Int) -> Void) {
    reserve(&order, graph.nodeCount)
  }

  /// Adds the starts that are new, and all that they reach.
  package mutating func grow(from starts: some Sequence<Node>, following isFollowed: (Hop) -> Bool)
  {
    let first = order.count
    for start in starts where reached.insert(start) {
      arrivals[Int(start)] = (0, Self.none)
      order.append(start)
    }
    spread(from: first, following: isFollowed)
  }

  /// Adds what the nodes so far reach by a wider choice of edges.
  package mutating func widen(following isFollowed: (Hop) -> Bool) {
    spread(from: 0, following: isFollowed)
  }

  /// The same, given the only nodes so far that can lead any further.
  package mutating func widen(from sources: [Node], following isFollowed: (Hop) -> Bool) {
    let first = order.count
    for source in sources { step(from: source, following: isFollowed) }
    spread(from: first, following: isFollowed)
  }

  /// The nodes with an edge to one of some others that has not been reached, in order.
  package func holders(of others: NodeSet) -> [Node] {
    let missing = others.subtracting(reached)
    return order.filter { source in
      graph.edges(from: source).contains { missing.contains(graph.target(of: $0)) }
    }
  }

  private mutating func spread(from first: Int, following isFollowed: (Hop) -> Bool) {
    var next = first
    while next < order.count {
      step(from: order[next], following: isFollowed)
      next += 1
    }
  }

  @inline(__always) private mutating func step(
    from source: Node, following isFollowed: (Hop) -> Bool
  ) {
    for edge in graph.edges(from: source) {
      let target = graph.target(of: edge)
      guard !reached.contains(target), isFollowed(Hop(source: source, edge: edge)) else { continue }
      reached.insert(target)
      arrivals[Int(target)] = (source, UInt32(edge))
      order.append(target)
    }
  }
}
