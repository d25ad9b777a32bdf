import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

extension Census {
  /// Accounts for a process's memory, and counts its Swift objects by type.
  package init(of snapshot: HeapSnapshot) {
    let heap = snapshot.graph
    let whole = WholeHeap(heap)

    // Types that differ only in their role are one row.
    var rows: [Row] = []
    var rowOfName: [String: Int] = [:]
    let rowOfType = heap.types.map { type in
      let name = type.valueName ?? type.name
      if let known = rowOfName[name] { return known }
      rowOfName[name] = rows.count
      rows.append(Row(type: name, shortType: type.shortValueName, isSwift: type.kind.isSwiftObject))
      return rows.count - 1
    }
    for node in heap.links.nodes where heap[node].bytes > 0 {
      let row = rowOfType[heap.typeIndex(of: node)]
      rows[row].count += 1
      rows[row].bytes += heap[node].bytes
    }
    let untouched = Dictionary(heap.use.untouched.map { ($0.node, $0.bytes) }, uniquingKeysWith: +)
    for (node, bytes) in untouched { rows[rowOfType[heap.typeIndex(of: node)]].bytes -= bytes }
    // The bytes of a `Data` lie in a block of their own, where those of an array do not.
    for storage in heap.nodes(where: { $0.valueName != nil }) {
      let buffers = heap.targets(of: storage).filter {
        heap.type(of: $0) == .raw && whole.tree.arrival(at: $0)?.source == storage
      }
      rows[rowOfType[heap.typeIndex(of: storage)]].bytes += Set(buffers).reduce(0) {
        $0 + heap[$1].bytes - untouched[$1, default: 0]
      }
    }

    let retained = Self.retainedBytes(in: whole, rowOfType: rowOfType, rowCount: rows.count)
    for position in rows.indices {
      rows[position].retainedBytes = max(retained[position], rows[position].bytes)
    }
    self.init(
      rows: rows.filter { $0.isSwift && $0.count > 0 },
      memory: MemoryAccount(of: snapshot, parts: BlockParts(of: whole)),
      program: snapshot.program, gaps: snapshot.gaps, notes: snapshot.notes)
  }

  /// For each row, the size of all that its objects dominate.
  private static func retainedBytes(in whole: WholeHeap, rowOfType: [Int], rowCount: Int) -> [Int] {
    let heap = whole.heap
    let dominators = whole.dominators
    var sets = RowSets()
    var setOfNode = [UInt32](repeating: 0, count: heap.links.nodeCount)
    for node in whole.tree.order {
      let above = dominators.dominator(of: node).map { Int(setOfNode[Int($0)]) } ?? RowSets.empty
      setOfNode[Int(node)] = UInt32(
        sets.add(heap[node].bytes, in: rowOfType[heap.typeIndex(of: node)], under: above))
    }
    for gap in heap.use.untouched { sets.subtract(gap.bytes, from: Int(setOfNode[Int(gap.node)])) }
    return sets.totals(rowCount: rowCount)
  }
}

/// Tallies bytes by the set of rows that dominate them. A heap has few such sets, and each is an
/// earlier one and one more row.
private struct RowSets {
  private struct Extension: Hashable {
    let set: Int
    let row: Int
  }

  static let empty = 0

  private var sets = [Extension(set: empty, row: -1)]
  private var bytes = [0]
  private var known: [Extension: Int] = [:]
  /// Neighbouring nodes are often alike, and this saves hashing for them.
  private var last = (key: Extension(set: empty, row: -1), set: empty)

  /// Returns the set of the node itself.
  mutating func add(_ size: Int, in row: Int, under above: Int) -> Int {
    let key = Extension(set: above, row: row)
    if key != last.key { last = (key, known[key] ?? makeSet(key)) }
    bytes[last.set] += size
    return last.set
  }

  mutating func subtract(_ size: Int, from set: Int) { bytes[set] -= size }

  func totals(rowCount: Int) -> [Int] {
    var totals = [Int](repeating: 0, count: rowCount)
    var bytes = bytes
    for set in sets.indices.dropFirst().reversed() {
      totals[sets[set].row] += bytes[set]
      bytes[sets[set].set] += bytes[set]
    }
    return totals
  }

  private mutating func makeSet(_ key: Extension) -> Int {
    let members = sequence(first: key.set) { [sets] in $0 == Self.empty ? nil : sets[$0].set }
    if members.contains(where: { sets[$0].row == key.row }) {
      known[key] = key.set
      return key.set
    }
    known[key] = sets.count
    sets.append(key)
    bytes.append(0)
    return sets.count - 1
  }
}
