/// The immediate dominator of each node of a search tree, given the graph's other edges too.
///
/// In a heap, most nodes have one holder, which then dominates them. So ``Dominators`` is run only
/// on the nodes that another edge leaves or enters, and on their ancestors.
package struct DominatorTree {
  /// A node comes after its dominator in the `order` of this.
  package let spanning: SearchTree

  private var involved: NodeSet
  private let members: [Node]
  private let ranks: NodeSet.Ranks
  private let dominators: Dominators

  /// - Parameter isFollowed: Whether an edge that is not in the tree counts.
  package init(
    refining tree: SearchTree, of graph: CompactGraph, following isFollowed: (Hop) -> Bool
  ) {
    spanning = tree
    var edges: [(source: Node, target: Node)] = []
    for source in graph.nodes where tree.contains(source) {
      for edge in graph.edges(from: source) {
        let target = graph.target(of: edge)
        guard let parent = tree.arrival(at: target)?.source, parent != source,
          isFollowed(Hop(source: source, edge: edge))
        else { continue }
        edges.append((source, target))
      }
    }
    involved = NodeSet(capacity: graph.nodeCount)
    var starts: [Node] = []
    for position in edges.indices {
      for var node in [edges[position].source, edges[position].target] {
        while involved.insert(node) {
          guard let parent = tree.arrival(at: node)?.source else {
            starts.append(node)
            break
          }
          edges.append((parent, node))
          node = parent
        }
      }
    }
    members = Array(involved)
    let ranks = NodeSet.Ranks(of: involved)
    self.ranks = ranks
    let core = CompactGraph(
      nodeCount: members.count, edges: edges.lazy.map { (ranks[$0.source], ranks[$0.target]) })
    dominators = Dominators(of: core, from: starts.map { ranks[$0] }) { _ in true }
  }

  /// `nil` for a start, and for a node that no single one dominates.
  package func dominator(of node: Node) -> Node? {
    guard involved.contains(node) else { return spanning.arrival(at: node)?.source }
    return dominators.dominator(of: ranks[node]).map { members[Int($0)] }
  }
}
