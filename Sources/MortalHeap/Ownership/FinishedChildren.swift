import MortalGraph
import MortalHeapGraph
import MortalSystem

/// The finished children that one task's groups still have.
struct FinishedChildren {
  let children: [Node]
  /// The children, their results, and the queue that they are in.
  let retained: [Node]
  /// From the parent to the first child.
  let hops: [Hop]

  /// A group queues its finished children in raw memory, which its task's frames point at.
  static func of(_ tasks: [Node], in retention: RetentionGraph) -> [FinishedChildren] {
    let heap = retention.heap
    guard heap.types.contains(where: { $0.mark == .finishedChild }) else { return [] }
    let isFinished = heap.types.map { $0.mark == .finishedChild }
    let isPlainMemory = heap.types.map { $0.kind == .raw && $0.root == nil }
    var tree = SearchTree(graph: heap.links)
    tree.grow(from: tasks) { hop in
      let target = heap.typeIndex(of: heap.target(of: hop))
      guard !isFinished[heap.typeIndex(of: hop.source)] else { return false }
      return isFinished[target] || isPlainMemory[target] && retention.holds(hop)
    }
    // A result goes with its child if the child is its only owner.
    tree.widen {
      heap.strength(of: $0.edge) == .strong && heap.root(at: $0.source) == nil
        && heap[heap.target(of: $0)].strongCount == 1
    }
    return tree.nodesByStart.compactMap { parent, nodes in
      let children = nodes.filter { isFinished[heap.typeIndex(of: $0)] }
      guard let first = children.first else { return nil }
      return FinishedChildren(
        children: children, retained: nodes.filter { $0 != parent }, hops: tree.path(to: first))
    }
  }
}
