import MortalGraph
import MortalHeapGraph

/// The best path to every block: to all that is in use, then to what has leaked, and then the rest.
struct WholeHeap {
  private(set) var tree: SearchTree
  let retention: RetentionGraph

  init(_ heap: HeapGraph) {
    let leaked = LeakedGraph(of: heap)
    retention = RetentionGraph(of: heap, ownership: leaked.ownership)
    tree = retention.tree()
    // The same member of each of several equal cycles must be chosen.
    func rank(_ node: Node) -> (Int, String) {
      (heap.isUserObject(node) ? 0 : 1, heap.type(of: node).name)
    }
    let causes = leaked.heads.compactMap { leaked.heapNodes(of: $0).min { rank($0) < rank($1) } }
    tree.grow(from: causes) { leaked.ownership.mayHoldLeak($0.edge) }

    let isUnmarked = heap.types.map { $0.mark == nil }
    let others = heap.links.nodes.lazy.filter {
      heap[$0].bytes > 0 && isUnmarked[heap.typeIndex(of: $0)]
    }
    tree.grow(from: others) { _ in false }
  }
}
