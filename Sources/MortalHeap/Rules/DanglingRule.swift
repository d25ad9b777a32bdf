import MortalGraph

/// Finds `unowned` and `unowned(unsafe)` references, in objects that are in use, to ones that are gone.
enum DanglingRule {
  static func keepings(in holdings: Holdings) -> [Keeping] {
    let heap = holdings.heap
    let isGone = heap.types.map { if case .gone = $0.mark { true } else { false } }
    let isCandidate = heap.labels.map {
      $0.strength == .unowned || $0.strength == .unsafe && $0.place.slot == .property
    }
    guard isCandidate.contains(true) else { return [] }
    var (hops, references) = ([Hop](), [Node: Int]())
    for node in heap.links.nodes {
      for edge in heap.links.edges(from: node) where isCandidate[Int(heap.labelOfEdge[edge])] {
        let target = heap.links.target(of: edge)
        guard isGone[Int(heap[target].type)] else { continue }
        hops.append(Hop(source: node, edge: edge))
        if heap.strength(of: edge) == .unowned { references[target, default: 0] += 1 }
      }
    }
    // An object has one more unowned count until its `deinit` ends, while its children are torn down.
    hops.removeAll { hop in
      let target = holdings.target(of: hop)
      return heap[target].bytes > 0 && references[target, default: 0] <= heap[target].unownedCount
    }
    guard !hops.isEmpty else { return [] }

    // Dispatch keeps cancelled work until its time has come, and never runs it.
    var tree = SearchTree(graph: heap.links)
    func isFollowed(_ hop: Hop) -> Bool {
      holdings.holds(hop) && !holdings.isAnonymous(hop)
        && holdings.ownership.inUse.contains(holdings.target(of: hop))
    }
    for kinds: [Holder.Kind] in [[.global, .task, .timer, .observer], [.stack]] {
      tree.grow(from: holdings.holders { kinds.contains($0.kind) && !$0.traits.contains(.isBusy) })
      {
        isFollowed($0) && heap.kind(of: holdings.target(of: $0)) != .block
      }
    }
    let sure = tree
    tree.grow(from: holdings.holders { $0.kind == .dispatchSource }, following: isFollowed)
    tree.widen(following: isFollowed)

    let groups = Dictionary(grouping: hops.filter { tree.contains($0.source) }) {
      [heap[$0.source].type, heap.labelOfEdge[$0.edge], sure.contains($0.source) ? 1 : 0]
    }
    return groups.values.map { hops in
      // The finding is about the reference, so its chain begins at the nearest object.
      var path = [hops[0]]
      while heap.kind(of: path[0].source) != .instance,
        let earlier = tree.arrival(at: path[0].source)
      {
        path.insert(earlier, at: 0)
      }
      let mayBeCancelled =
        !sure.contains(hops[0].source) || holdings.holder(path[0].source)?.kind == .task
      let doubt =
        heap.hasExited
        ? "the program ended without reading it"
        : mayBeCancelled ? "the work that has it may have been cancelled" : nil
      let isSafe = heap.strength(of: hops[0].edge) == .unowned
      return Keeping(
        rule: .dangling, confidence: doubt != nil ? .suspect : isSafe ? .proved : .probable,
        start: path[0].source, path: path, count: hops.count,
        retained: Array(Set(hops.map(\.source))), doubt: doubt)
    }
  }
}
