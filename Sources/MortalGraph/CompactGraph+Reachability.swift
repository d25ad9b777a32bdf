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
    // No node is pending twice, and the pages that the search never needs cost nothing.
    let pending = UnsafeMutablePointer<Node>.allocate(capacity: nodeCount)
    defer { pending.deallocate() }
    visited.words.withUnsafeMutableBufferPointer { words in
      var count = 0
      @inline(__always) func add(_ node: Node) {
        let (index, bit) = (Int(node >> 6), UInt64(1) &<< UInt64(node & 63))
        guard words[index] & bit == 0 else { return }
        words[index] |= bit
        pending[count] = node
        count &+= 1
      }
      for first in start {
        add(first)
        while count > 0 {
          count &-= 1
          let node = pending[count]
          visit(node)
          for edge in edges(from: node) where isFollowed(edge) { add(target(of: edge)) }
        }
      }
    }
  }
}
