/// An edge together with the node that it leaves.
package struct Hop: Hashable, Sendable {
  package var source: Node
  package var edge: Int

  package init(source: Node, edge: Int) {
    self.source = source
    self.edge = edge
  }
}

/// Finds shortest paths by breadth-first search, reusing its memory from one search to the next.
package struct PathFinder {
  /// How many edges all searches so far have looked at, for callers that keep to a budget.
  package private(set) var work = 0

  private let graph: CompactGraph
  private var visited: NodeSet
  private var queue: [(arrival: Hop, node: Node, previous: Int, depth: Int)] = []

  package init(graph: CompactGraph) {
    self.graph = graph
    visited = NodeSet(capacity: graph.nodeCount)
  }

  /// Returns the shortest loop through `start`, or `nil` if it has none of at most `limit` hops.
  package mutating func shortestLoop(
    through start: Node, limit: Int = .max, following isFollowed: (_ edge: Int) -> Bool
  ) -> [Hop]? {
    shortestPath(from: start, limit: limit, following: isFollowed) { $0 == start }
  }

  /// Returns the shortest path of at least one hop to a goal, and of those the one that takes the
  /// earliest edges.
  package mutating func shortestPath(
    from start: Node, limit: Int = .max, following isFollowed: (_ edge: Int) -> Bool,
    to isGoal: (Node) -> Bool
  ) -> [Hop]? {
    defer {
      for entry in queue { visited.remove(entry.node) }
      queue.removeAll(keepingCapacity: true)
    }
    queue.append((Hop(source: start, edge: 0), start, 0, 0))
    var position = 0
    while position < queue.count, queue[position].depth < limit {
      let node = queue[position].node
      let depth = queue[position].depth
      for edge in graph.edges(from: node) {
        work += 1
        guard isFollowed(edge) else { continue }
        let hop = Hop(source: node, edge: edge)
        let next = graph.target(of: edge)
        if isGoal(next) { return path(to: position) + [hop] }
        if visited.insert(next) { queue.append((hop, next, position, depth + 1)) }
      }
      position += 1
    }
    return nil
  }

  private func path(to end: Int) -> [Hop] {
    var hops: [Hop] = []
    var position = end
    while position != 0 {
      hops.append(queue[position].arrival)
      position = queue[position].previous
    }
    return hops.reversed()
  }
}
