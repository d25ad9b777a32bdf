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
    // A child has its frames, and its result if it is the only owner of that.
    let isFrames = heap.types.map { $0.role == .frames }
    tree.widen { hop in
      let target = heap.target(of: hop)
      guard heap.root(at: hop.source) == nil else { return false }
      return isFrames[heap.typeIndex(of: target)]
        || heap.strength(of: hop.edge) == .strong && heap[target].strongCount == 1
    }
    return tree.nodesByStart.compactMap { parent, nodes in
      let children = nodes.filter { isFinished[heap.typeIndex(of: $0)] }
      guard let first = children.first else { return nil }
      return FinishedChildren(
        children: children, retained: nodes.filter { $0 != parent }, hops: tree.path(to: first))
    }
  }
}
