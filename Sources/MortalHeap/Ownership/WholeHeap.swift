import MortalGraph
import MortalHeapGraph
import MortalSystem

/// The best path to every block: to all that is in use, then to what has leaked, and then to what
/// is lost.
struct WholeHeap {
  private(set) var tree: SearchTree
  let retention: RetentionGraph

  var heap: HeapGraph { retention.heap }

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

    let unreached = tree.unreached.filter { heap[$0].bytes > 0 }
    guard !unreached.isEmpty else { return }
    // A weak reference keeps a side table, and an unowned one the memory of a dead object.
    let isRemnant = heap.types.map { $0.role == .sideTable || $0.isGone && $0.mark != .freed }
    if unreached.contains(where: { isRemnant[heap.typeIndex(of: $0)] }) {
      tree.widen {
        isRemnant[heap.typeIndex(of: heap.target(of: $0))] && !heap.strength(of: $0.edge).keepsInUse
      }
    }
    LostBlocks.add(unreached.filter { !tree.contains($0) }, to: &tree, in: heap)
  }
}

enum LostBlocks {
  /// Puts blocks that nothing in use points at into a tree, each under the lost block that leads to
  /// it.
  static func add(_ blocks: [Node], to tree: inout SearchTree, in heap: HeapGraph) {
    let isPlain = heap.types.map { $0.kind == .raw && $0.mark == nil }
    var isLost = NodeSet(capacity: heap.links.nodeCount)
    for block in blocks where isPlain[heap.typeIndex(of: block)] { isLost.insert(block) }
    var isHeld = NodeSet(capacity: heap.links.nodeCount)
    for block in isLost {
      for edge in heap.links.edges(from: block) { isHeld.insert(heap.links.target(of: edge)) }
    }
    func isFollowed(_ hop: Hop) -> Bool {
      isLost.contains(hop.source) && isLost.contains(heap.target(of: hop))
    }
    tree.grow(from: blocks.filter { !isHeld.contains($0) }, following: isFollowed)
    // What is left is in loops, or hangs from them.
    for block in blocks where !tree.contains(block) {
      tree.grow(from: [block], following: isFollowed)
    }
  }
}
