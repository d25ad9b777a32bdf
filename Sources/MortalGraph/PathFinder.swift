/// An edge together with the node that it leaves.
@usableFromInline
package struct Hop: Hashable, Sendable {
  @usableFromInline package var source: Node
  @usableFromInline package var edge: Int

  @inlinable package init(source: Node, edge: Int) {
    self.source = source
    self.edge = edge
  }
}

/// Finds shortest paths by breadth-first search, reusing its memory from one search to the next.
package struct PathFinder {
  /// A node that a search has reached, by an edge from the entry at `previous`.
  private struct Entry {
    let node: Node
    let edge: UInt32
    let previous: UInt32
    let depth: UInt32
  }

  /// How many edges all searches so far have looked at, for callers that keep to a budget.
  package private(set) var work = 0

  private let graph: CompactGraph
  private var visited: NodeSet
  private var queue: [Entry] = []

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
    queue.append(Entry(node: start, edge: 0, previous: 0, depth: 0))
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
        if visited.insert(next) {
          queue.append(
            Entry(node: next, edge: UInt32(edge), previous: UInt32(position), depth: depth + 1))
        }
      }
      position += 1
    }
    return nil
  }

  private func path(to end: Int) -> [Hop] {
    var hops: [Hop] = []
    var position = end
    while position != 0 {
      let entry = queue[position]
      position = Int(entry.previous)
      hops.append(Hop(source: queue[position].node, edge: Int(entry.edge)))
    }
    return hops.reversed()
  }
}
