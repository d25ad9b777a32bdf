/// For each node, the nearest one that every path to it passes.
///
/// This is the algorithm of Lengauer and Tarjan with path compression, and with explicit stacks.
/// - Complexity: O(edges × log nodes).
package struct Dominators {
  /// The nodes that the starts reach, each after its dominator.
  package private(set) var order: [Node] = []

  /// By depth-first number, where 0 stands for a root above all the starts.
  private var dominators: [UInt32] = []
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

  /// `nil` if only the starts together dominate the node, or if they do not reach it.
  package func dominator(of node: Node) -> Node? {
    let number = dominators[Int(numbers[Int(node)])]
    return number == 0 ? nil : order[Int(number) - 1]
  }

  /// - Parameter edges: From the last target to the first.
  private static func solve(parents: [UInt32], edges: [(source: UInt32, target: UInt32)])
    -> [UInt32]
  {
    let end = UInt32.max
    var semi = Array(0..<UInt32(parents.count))
    var (best, ancestors, result) = (semi, parents, parents)
    var (buckets, nextInBucket) = (parents.map { _ in end }, parents.map { _ in end })
    var path: [Int] = []

    /// The node of least semidominator on the way up from `start`, among those from `linked` on.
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
      while let (source, target) = rest.first, target == node {
        semi[node] = min(semi[node], semi[lowest(Int(source), linked: node + 1)])
        rest.removeFirst()
      }
      (nextInBucket[node], buckets[Int(semi[node])]) = (buckets[Int(semi[node])], UInt32(node))
      let parent = Int(parents[node])
      while buckets[parent] != end {
        let member = Int(buckets[parent])
        buckets[parent] = nextInBucket[member]
        let rival = lowest(member, linked: node)
        result[member] = UInt32(semi[rival] < semi[member] ? rival : parent)
      }
    }
    for node in parents.indices.dropFirst() where result[node] != semi[node] {
      result[node] = result[Int(result[node])]
    }
    return result
  }
}
