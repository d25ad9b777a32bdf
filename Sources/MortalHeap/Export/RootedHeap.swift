import MortalGraph
import MortalHeapGraph

/// A heap as a tool for garbage-collected languages needs it: everything hangs from some root.
struct RootedHeap {
  /// What has leaked gets a root of its own, or such a tool would take it for garbage.
  let groups: [(name: String, starts: [Node])]

  private let retention: RetentionGraph
  private let tree: SearchTree

  init(_ heap: HeapGraph) {
    let leaked = LeakedGraph(of: heap)
    retention = RetentionGraph(of: heap, ownership: leaked.ownership)
    var tree = retention.tree()
    let inUse = tree.order.count
    let causes = leaked.heads.compactMap { group in
      let members = leaked.heapNodes(of: group)
      return members.first(where: heap.isUserObject) ?? members.first
    }
    tree.grow(from: causes) { leaked.ownership.mayHoldLeak($0.edge) }
    let reached = tree.order.count
    tree.grow(from: heap.links.nodes) { _ in false }
    self.tree = tree
    groups = [
      ("(GC roots)", 0..<inUse), ("(leaked)", inUse..<reached),
      ("(unreferenced memory)", reached..<tree.order.count),
    ]
    .map { name, range in (name, tree.order[range].filter { tree.arrival(at: $0) == nil }) }
  }

  /// Whether an edge is a reason why its target is alive.
  func holds(_ hop: Hop) -> Bool {
    let target = retention.heap.target(of: hop)
    let inUse = retention.ownership.inUse
    if tree.arrival(at: target)?.edge == hop.edge { return true }
    if retention.heap.strength(of: hop.edge) == .strong { return true }
    return retention.holds(hop) && inUse.contains(target) == inUse.contains(hop.source)
  }
}
