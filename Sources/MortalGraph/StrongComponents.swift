/// The strongly connected components of a graph: the groups whose nodes all reach each other.
///
/// This is Tarjan's algorithm with an explicit stack, so any depth is fine. A component's
/// number is higher than those of all that it reaches.
/// - Complexity: O(nodes + edges).
package struct StrongComponents {
  private static let unassigned = UInt32.max

  private var componentOfNode: [UInt32]
  private var membersInOrder: [Node] = []
  private var firstMembers = [0]

  package init(of graph: CompactGraph) {
    componentOfNode = Array(repeating: Self.unassigned, count: graph.nodeCount)
    var arrival = [UInt32](repeating: 0, count: graph.nodeCount)
    var arrivals: UInt32 = 0
    var open: [Node] = []
    var path: [(node: Node, earliest: UInt32, edges: Range<Int>)] = []

    func enter(_ node: Node) {
      arrivals += 1
      arrival[Int(node)] = arrivals
      open.append(node)
      path.append((node, arrivals, graph.edges(from: node)))
    }

    for start in graph.nodes where arrival[Int(start)] == 0 {
      enter(start)
      while !path.isEmpty {
        let top = path.count - 1
        if let edge = path[top].edges.popFirst() {
          let next = graph.target(of: edge)
          if arrival[Int(next)] == 0 {
            enter(next)
          } else if componentOfNode[Int(next)] == Self.unassigned {
            path[top].earliest = min(path[top].earliest, arrival[Int(next)])
          }
          continue
        }
        let (node, earliest, _) = path.removeLast()
        if earliest == arrival[Int(node)] {
          closeComponent(at: node, open: &open)
        } else {
          path[top - 1].earliest = min(path[top - 1].earliest, earliest)
        }
      }
    }
  }

  package var count: Int { firstMembers.count - 1 }

  package func component(of node: Node) -> Int { Int(componentOfNode[Int(node)]) }

  package func members(of component: Int) -> ArraySlice<Node> {
    membersInOrder[firstMembers[component]..<firstMembers[component + 1]]
  }

  /// The components that no edge from another component enters.
  package func sources(in graph: CompactGraph) -> [Int] {
    var isEntered = [Bool](repeating: false, count: count)
    for node in graph.nodes {
      for edge in graph.edges(from: node) {
        let entered = component(of: graph.target(of: edge))
        if entered != component(of: node) { isEntered[entered] = true }
      }
    }
    return (0..<count).filter { !isEntered[$0] }
  }

  private mutating func closeComponent(at root: Node, open: inout [Node]) {
    while let member = open.popLast() {
      componentOfNode[Int(member)] = UInt32(count)
      membersInOrder.append(member)
      if member == root { break }
    }
    firstMembers.append(membersInOrder.count)
  }
}
