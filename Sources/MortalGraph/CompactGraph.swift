/// A node's position in its graph.
@usableFromInline
package typealias Node = UInt32

/// A directed graph in two flat arrays, at four bytes a node and four an edge.
///
/// Nodes and edges are numbers, so callers keep what they know about them in arrays of their own.
/// A node's edges are consecutive: add them, then call ``finishNode()``.
@usableFromInline
package struct CompactGraph: Sendable {
  /// The most nodes, and the most edges, that a graph can hold.
  @inlinable package static var capacity: Int { Int(UInt32.max) - 1 }

  @usableFromInline var firstEdges: [UInt32] = [0]
  @usableFromInline var targets: [Node] = []

  package init() {}

  /// Creates a graph from each node's list of targets.
  package init(adjacency: [[Node]]) {
    for targets in adjacency {
      self.targets += targets
      finishNode()
    }
  }

  /// Creates a graph from its edges, in any order.
  init(nodeCount: Int, edges: some Collection<(source: Node, target: Node)>) {
    firstEdges = Array(repeating: 0, count: nodeCount + 1)
    for edge in edges { firstEdges[Int(edge.source)] += 1 }
    for node in 0..<nodeCount { firstEdges[node + 1] += firstEdges[node] }
    // Each node now has the end of its edges, which filling them in counts down to their start.
    targets = Array(repeating: 0, count: edges.count)
    for edge in edges {
      firstEdges[Int(edge.source)] -= 1
      targets[Int(firstEdges[Int(edge.source)])] = edge.target
    }
  }

  @inlinable package var nodeCount: Int { firstEdges.count - 1 }
  @inlinable package var edgeCount: Int { targets.count }
  @inlinable package var nodes: Range<Node> { 0..<Node(nodeCount) }

  @inlinable package func edges(from node: Node) -> Range<Int> {
    Int(firstEdges[Int(node)])..<Int(firstEdges[Int(node) + 1])
  }

  @inlinable package func target(of edge: Int) -> Node { targets[edge] }

  package mutating func reserve(
    nodes: Int, edges: Int, with reserve: (inout [UInt32], Int) -> Void = { $0.reserveCapacity($1) }
  ) {
    reserve(&firstEdges, nodes + 1)
    reserve(&targets, edges)
  }

  /// Adds the nodes of a graph whose targets are already numbered as in this one.
  package mutating func append(nodesOf other: CompactGraph) {
    let start = firstEdges.count
    let offset = UInt32(targets.count)
    firstEdges += other.firstEdges.dropFirst()
    firstEdges.withUnsafeMutableBufferPointer {
      for node in start..<$0.count { $0[node] += offset }
    }
    targets += other.targets
  }

  package mutating func setTarget(of edge: Int, to target: Node) { targets[edge] = target }

  /// Adds an edge from the node being built.
  @inlinable package mutating func addEdge(to target: Node) { targets.append(target) }

  package mutating func addEdges(to more: UnsafeBufferPointer<Node>) { targets += more }

  /// Ends the node being built, and starts the next.
  @inlinable package mutating func finishNode() { firstEdges.append(UInt32(targets.count)) }
}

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
        let index = Int(node >> 6)
        let bit = UInt64(1) &<< UInt64(node & 63)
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
