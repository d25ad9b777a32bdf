import MortalHeapGraph
import MortalImage
import MortalSystem

extension HeapGraph {
  /// How many nodes behind an entry of a small table are compared, and behind one of a large table.
  private static let deepLook = 32
  private static let shallowLook = 4
  private static let largestSmallTable = 256

  /// Puts the entries of some sets and dictionaries into an order that is the same in every run.
  ///
  /// A search takes the earliest of equally short ways. Without this, a program's hash seed would
  /// decide which of three handlers in a dictionary is shown.
  ///
  /// - Parameter tableTypes: The positions of the tables' types.
  /// - Returns: Whether any entry has moved.
  mutating func orderEntries(ofTables tableTypes: Set<Int>) -> Bool {
    guard !tableTypes.isEmpty else { return false }
    let names = StableNames(of: self)
    var hasMoved = false
    for table in links.nodes where tableTypes.contains(typeIndex(of: table)) {
      let edges = links.edges(from: table)
      let look = edges.count <= Self.largestSmallTable ? Self.deepLook : Self.shallowLook
      let entries = edges.map { edge in
        (
          key: key(of: edge, names: names, look: look), label: labelOfEdge[edge],
          target: links.target(of: edge)
        )
      }
      guard zip(entries, entries.dropFirst()).contains(where: { $0.key > $1.key }) else { continue }
      for (edge, entry) in zip(edges, entries.sorted { $0.key < $1.key }) {
        labelOfEdge[edge] = entry.label
        links.setTarget(of: edge, to: entry.target)
      }
      hasMoved = true
    }
    return hasMoved
  }

  /// A number that stands for the names of what an edge leads to, short of any other table.
  private func key(of first: Int, names: StableNames, look: Int) -> UInt64 {
    var key: UInt64 = 0
    var edges = [first]
    var next = 0
    while next < edges.count {
      let edge = edges[next]
      let target = links.target(of: edge)
      key =
        (key &+ names.ofLabel[labelIndex(of: edge)]) &* 31 &+ names.ofType[typeIndex(of: target)]
      next += 1
      guard !names.isTable[typeIndex(of: target)] else { continue }
      // Stale words differ from run to run.
      edges += links.edges(from: target).prefix(look - edges.count).filter {
        strength(of: $0) == .strong
      }
    }
    return key
  }
}

/// Numbers for types and labels that depend on their names, and not on where they lie in memory.
private struct StableNames {
  let ofType: [UInt64]
  let ofLabel: [UInt64]
  let isTable: [Bool]

  init(of heap: HeapGraph) {
    func hash(_ text: String) -> UInt64 {
      var hash = FNV1a()
      hash.combine(bytes: text.utf8)
      return hash.value
    }
    isTable = heap.types.map(\.isHashTable)
    ofType = heap.types.map { hash($0.name) }
    // An image may be loaded anywhere, but each function keeps its place within a page.
    ofLabel = heap.labels.map {
      hash($0.field.text) &+ UInt64(($0.closure?.function ?? 0) % UInt(Address.pageSize))
    }
  }
}
