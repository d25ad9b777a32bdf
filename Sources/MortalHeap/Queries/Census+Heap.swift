import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

extension Census {
  /// Counts a heap's Swift objects by type.
  package init(of snapshot: HeapSnapshot) {
    let heap = snapshot.graph

    // Types that differ only in their role are one row.
    var rows: [Row] = []
    var rowOfName: [String: Int] = [:]
    let rowOfType = heap.types.map { type in
      if let known = rowOfName[type.name] { return known }
      rowOfName[type.name] = rows.count
      rows.append(Row(type: type.name, shortType: type.shortName, isSwift: type.kind.isSwiftObject))
      return rows.count - 1
    }
    func row(of node: Node) -> Int { rowOfType[heap.typeIndex(of: node)] }

    for node in heap.links.nodes where heap[node].bytes > 0 {
      rows[row(of: node)].count += 1
      rows[row(of: node)].bytes += heap[node].bytes
    }
    let retained = DominatorTree(of: heap).retainedBytes(rowCount: rows.count, row: row(of:))
    for position in rows.indices {
      rows[position].retainedBytes = max(retained[position], rows[position].bytes)
    }
    self.init(
      rows: rows.filter { $0.isSwift && $0.count > 0 }, memory: snapshot.memory,
      program: snapshot.program, gaps: snapshot.gaps, notes: snapshot.notes)
  }
}

/// Each node under the one that alone keeps it alive.
private struct DominatorTree {
  private static let none = Node.max

  /// The size of each node together with all that it dominates.
  private var sizes: [Int]
  private var tops: [Node] = []
  private var firstChild: [Node]
  private var nextSibling: [Node]

  init(of heap: HeapGraph) {
    let leaked = LeakedGraph(of: heap)
    let retention = RetentionGraph(of: heap, ownership: leaked.ownership)
    let causes = leaked.heads.compactMap {
      leaked.groups.members(of: $0).first.map(leaked.heapNode)
    }
    let dominators = Dominators(of: heap.links, from: heap.tracingRoots + causes) { hop in
      // A stale word in memory that is in use does not hold a leak.
      retention.holds(hop)
        && (retention.leadsToUsedNode(hop) || !leaked.ownership.inUse.contains(hop.source))
    }

    sizes = heap.entries.map(\.bytes)
    firstChild = Array(repeating: Self.none, count: sizes.count)
    nextSibling = Array(repeating: Self.none, count: sizes.count)
    for node in dominators.order.reversed() {
      guard let parent = dominators.dominator(of: node).map(Int.init) else {
        tops.append(node)
        continue
      }
      sizes[parent] += sizes[Int(node)]
      nextSibling[Int(node)] = firstChild[parent]
      firstChild[parent] = node
    }
  }

  /// For each row, the size of all that its objects dominate. An object under another of its own
  /// row is already part of that one's size.
  func retainedBytes(rowCount: Int, row: (Node) -> Int) -> [Int] {
    var totals = [Int](repeating: 0, count: rowCount)
    var objectsAbove = [Int](repeating: 0, count: rowCount)
    var waiting = tops.map { (node: $0, isLeaving: false) }
    while let (node, isLeaving) = waiting.popLast() {
      if isLeaving {
        objectsAbove[row(node)] -= 1
        continue
      }
      if objectsAbove[row(node)] == 0 { totals[row(node)] += sizes[Int(node)] }
      objectsAbove[row(node)] += 1
      waiting.append((node, true))
      var child = firstChild[Int(node)]
      while child != Self.none {
        waiting.append((child, false))
        child = nextSibling[Int(child)]
      }
    }
    return totals
  }
}
