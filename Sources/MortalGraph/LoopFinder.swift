/// An edge together with the node that it leaves.
package struct Hop: Hashable, Sendable {
  package var source: Node
  package var edge: Int

  package init(source: Node, edge: Int) {
    self.source = source
    self.edge = edge
  }
}

/// Finds shortest loops by breadth-first search, reusing its memory from one search to the next.
package struct LoopFinder {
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
  ///
  /// Of equally short loops, it returns the one that takes the earliest edges.
  package mutating func shortestLoop(
    through start: Node, limit: Int = .max, following isFollowed: (_ edge: Int) -> Bool
  ) -> [Hop]? {
    defer {
      for entry in queue { visited.remove(entry.node) }
      queue.removeAll(keepingCapacity: true)
    }
    queue.append((Hop(source: start, edge: 0), start, 0, 0))
    var position = 0
    while position < queue.count, queue[position].depth < limit {
      let (_, node, _, depth) = queue[position]
      for edge in graph.edges(from: node) {
        work += 1
        guard isFollowed(edge) else { continue }
        let hop = Hop(source: node, edge: edge)
        let next = graph.target(of: edge)
        if next == start { return path(to: position) + [hop] }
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
