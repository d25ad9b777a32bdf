import MortalGraph
import MortalReport

extension Census {
  package init(of snapshot: HeapSnapshot) {
    let heap = snapshot.graph
    let leaked = LeakedGraph(of: heap)
    let holdings = Holdings(of: heap, ownership: leaked.ownership)
    let causes = leaked.heads.compactMap {
      leaked.groups.members(of: $0).first.map(leaked.heapNode)
    }
    let dominators = Dominators(of: heap.links, from: heap.roots + causes) { hop in
      holdings.holds(hop)
        && (leaked.ownership.inUse.contains(holdings.target(of: hop))
          || !leaked.ownership.inUse.contains(hop.source))
    }

    // Types that differ only in their role are one row.
    var positions: [String: Int] = [:]
    var rows: [Row] = []
    let rowOfType = heap.types.map { type in
      if positions[type.name] == nil {
        positions[type.name] = rows.count
        rows.append(
          Row(type: type.name, shortType: type.shortName, isSwift: type.kind.isSwiftObject))
      }
      return positions[type.name] ?? 0
    }
    let row = { (node: Node) in rowOfType[Int(heap[node].type)] }
    for node in heap.links.nodes where heap[node].bytes > 0 {
      rows[row(node)].count += 1
      rows[row(node)].bytes += heap[node].bytes
    }
    for (position, bytes) in Self.retainedBytes(
      in: heap, dominators, rowCount: rows.count, row: row
    ).enumerated() {
      rows[position].retainedBytes = max(bytes, rows[position].bytes)
    }
    self.init(
      rows: rows.filter { $0.isSwift && $0.count > 0 }, memory: snapshot.memory,
      program: snapshot.program, gaps: snapshot.gaps, notes: snapshot.notes)
  }

  /// For each row, the size of all that its objects dominate, with nothing counted twice.
  private static func retainedBytes(
    in heap: HeapGraph, _ dominators: Dominators, rowCount: Int, row: (Node) -> Int
  ) -> [Int] {
    var sizes = heap.entries.map(\.bytes)
    var (firstChild, nextSibling) = (sizes.map { _ in Node.max }, sizes.map { _ in Node.max })
    var waiting: [(node: Node, isLeaving: Bool)] = []
    for node in dominators.order.reversed() {
      guard let parent = dominators.dominator(of: node).map(Int.init) else {
        waiting.append((node, false))
        continue
      }
      sizes[parent] += sizes[Int(node)]
      (nextSibling[Int(node)], firstChild[parent]) = (firstChild[parent], node)
    }
    var (totals, depths) = (
      [Int](repeating: 0, count: rowCount), [Int](repeating: 0, count: rowCount)
    )
    while let (node, isLeaving) = waiting.popLast() {
      depths[row(node)] += isLeaving ? -1 : 1
      if isLeaving { continue }
      if depths[row(node)] == 1 { totals[row(node)] += sizes[Int(node)] }
      waiting.append((node, true))
      var child = firstChild[Int(node)]
      while child != .max {
        waiting.append((child, false))
        child = nextSibling[Int(child)]
      }
    }
    return totals
  }
}
