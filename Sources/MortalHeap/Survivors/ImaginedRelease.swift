import MortalGraph
import MortalHeapGraph

extension HeapSnapshot {
  /// What the heap would be if the objects at some addresses let go of all that they hold.
  ///
  /// No `deinit` is run, so an object that only a `deinit` would let go of stays.
  /// - Returns: That heap, and the addresses of the objects that would be freed.
  package func imaginingRelease(of addresses: Set<UInt>) -> (heap: HeapSnapshot, freed: Set<UInt>) {
    let owners = graph.nodes(at: addresses)
    guard !owners.isEmpty else { return (self, []) }
    let freed = graph.without(.anywhere).nodesFreed(byReleasing: owners)
    var heap = self
    heap.graph = graph.removingEdges(from: freed)
    return (heap, Set(freed.map { graph[$0].address }))
  }
}

extension HeapGraph {
  /// Counts references down as the runtime would. The members of a cycle never reach zero.
  fileprivate func nodesFreed(byReleasing owners: [Node]) -> NodeSet {
    var holders = [Int](repeating: 0, count: links.nodeCount)
    for edge in labelOfEdge.indices where strength(of: edge).keepsInUse {
      holders[Int(links.target(of: edge))] += 1
    }
    var counts = entries.records.map { Int($0.strongCount) }
    var freed = NodeSet(capacity: links.nodeCount)
    var pending = owners.filter { freed.insert($0) }
    while let node = pending.popLast() {
      for edge in links.edges(from: node) where strength(of: edge).keepsInUse {
        let target = links.target(of: edge)
        holders[Int(target)] -= 1
        counts[Int(target)] -= 1
        // A task or a timer goes on when its handle is released.
        let isFree = holders[Int(target)] == 0 && counts[Int(target)] <= 0
        if isFree, root(at: target) == nil, freed.insert(target) { pending.append(target) }
      }
    }
    return freed
  }

  fileprivate func removingEdges(from sources: NodeSet) -> HeapGraph {
    var result = keepingEdges { !sources.contains($0.source) }
    for edge in sources.lazy.flatMap(links.edges(from:)) where strength(of: edge) == .strong {
      let target = Int(links.target(of: edge))
      if result.entries.records[target].strongCount > 0 {
        result.entries.records[target].strongCount -= 1
      }
    }
    return result
  }
}
