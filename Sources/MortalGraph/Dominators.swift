/// The immediate dominator of each node: the nearest node on every path from the starts to it.
///
/// This is the algorithm of Lengauer and Tarjan with path compression, and with explicit stacks.
/// - Complexity: O(edges × log nodes).
package struct Dominators {
  /// The nodes that the starts reach, each after its dominator.
  package private(set) var order: [Node] = []

  /// The number of each node's dominator, by the node's number. 0 is a root above all the starts.
  private var dominators: [UInt32] = []
  /// Each node's position in a depth-first search, from 1; 0 if the search has not reached it.
  private var numbers: [UInt32]

  package init(of graph: CompactGraph, from starts: [Node], following isFollowed: (Hop) -> Bool) {
    numbers = Array(repeating: 0, count: graph.nodeCount)
    var parents: [UInt32] = [0]
    var edges: [(source: UInt32, target: UInt32)] = []
    var waiting = starts.reversed().map { (source: UInt32(0), target: $0) }
    while let (source, node) = waiting.popLast() {
      if numbers[Int(node)] == 0 {
        order.append(node)
        parents.append(source)
        numbers[Int(node)] = UInt32(order.count)
        for edge in graph.edges(from: node) where isFollowed(Hop(source: node, edge: edge)) {
          waiting.append((UInt32(order.count), graph.target(of: edge)))
        }
      }
      edges.append((source, numbers[Int(node)]))
    }
    edges.sort { $0.target > $1.target }
    dominators = Self.solve(parents: parents, edges: edges)
  }

  /// `nil` if the node is a start, is unreachable, or has no single node that dominates it.
  package func dominator(of node: Node) -> Node? {
    let number = dominators[Int(numbers[Int(node)])]
    return number == 0 ? nil : order[Int(number) - 1]
  }

  /// - Parameter edges: Sorted by target, descending.
  private static func solve(parents: [UInt32], edges: [(source: UInt32, target: UInt32)])
    -> [UInt32]
  {
    // All of these are by depth-first number. A bucket lists the nodes that have a given
    // semidominator, and `best` is the node of least semidominator on a compressed path.
    let endOfBucket = UInt32.max
    var semi = Array(0..<UInt32(parents.count))
    var best = semi
    var ancestors = parents
    var result = parents
    var buckets = parents.map { _ in endOfBucket }
    var nextInBucket = buckets
    var path: [Int] = []

    /// The paper's EVAL: the node of least semidominator on the way up from `start`. Nodes numbered
    /// `linked` or higher are in the forest already.
    func lowest(_ start: Int, linked: Int) -> Int {
      var node = start
      while node >= linked, ancestors[node] >= linked {
        path.append(node)
        node = Int(ancestors[node])
      }
      while let below = path.popLast() {
        let above = Int(ancestors[below])
        if semi[Int(best[above])] < semi[Int(best[below])] { best[below] = best[above] }
        ancestors[below] = ancestors[above]
      }
      return Int(best[start])
    }

    var rest = edges[...]
    for node in parents.indices.dropFirst().reversed() {
      // Find the node's semidominator, and put the node into that one's bucket.
      while let (source, target) = rest.first, target == node {
        semi[node] = min(semi[node], semi[lowest(Int(source), linked: node + 1)])
        rest.removeFirst()
      }
      nextInBucket[node] = buckets[Int(semi[node])]
      buckets[Int(semi[node])] = UInt32(node)
      // Each node in the parent's bucket gets its dominator, or a node that has the same one.
      let parent = Int(parents[node])
      while buckets[parent] != endOfBucket {
        let member = Int(buckets[parent])
        buckets[parent] = nextInBucket[member]
        let least = lowest(member, linked: node)
        result[member] = UInt32(semi[least] < semi[member] ? least : parent)
      }
    }
    // Replace each of those stand-ins with its own dominator.
    for node in parents.indices.dropFirst() where result[node] != semi[node] {
      result[node] = result[Int(result[node])]
    }
    return result
  }
}
