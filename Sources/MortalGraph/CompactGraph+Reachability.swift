extension CompactGraph {
  /// Adds `start` to `visited`, and every node that it reaches without passing a visited one.
  ///
  /// - Parameters:
  ///   - start: The nodes to begin at.
  ///   - visited: The nodes seen so far.
  ///   - isFollowed: Whether the search may take an edge.
  ///   - visit: Called once for each node that is added.
  /// - Complexity: O(nodes and edges visited), with constant stack.
  @inlinable package func search(
    from start: some Sequence<Node>,
    visited: inout NodeSet,
    following isFollowed: (_ edge: Int) -> Bool,
    visit: (Node) -> Void = { _ in }
  ) {
    var pending: [Node] = []
    for first in start where visited.insert(first) {
      pending.append(first)
      while let node = pending.popLast() {
        visit(node)
        for edge in edges(from: node) where isFollowed(edge) && visited.insert(target(of: edge)) {
          pending.append(target(of: edge))
        }
      }
    }
  }
}
