import MortalGraph
import MortalProcess

/// The entries of a graph, in two flat arrays. One is the allocator's own list, and costs nothing more.
struct EntryTable: RandomAccessCollection {
  struct Record {
    var type: UInt32
    var strongCount: UInt32 = 0
    var unownedCount: UInt32 = 0
  }

  /// The blocks of the first nodes. The nodes after those have no address and no bytes.
  private(set) var blocks: [Block] = []
  var records: [Record] = []

  var startIndex: Int { 0 }
  var endIndex: Int { records.count }

  @inline(__always) subscript(index: Int) -> HeapGraph.Entry {
    let (block, record) = (
      index < blocks.count ? blocks[index] : Block(start: 0, size: 0), records[index]
    )
    return HeapGraph.Entry(
      address: block.start, bytes: block.cost, type: record.type, strongCount: record.strongCount,
      unownedCount: record.unownedCount)
  }

  mutating func reserveCapacity(_ count: Int) {
    blocks.reserveHugePages(for: count)
    records.reserveHugePages(for: count)
  }

  /// Leaves a node in the graph, but out of every count.
  mutating func clearBytes(of node: Node) { blocks[Int(node)].size = 0 }

  /// Adds an entry to a table in which each has a block.
  mutating func append(_ entry: HeapGraph.Entry) {
    blocks.append(Block(start: entry.address, size: entry.bytes))
    records.append(
      Record(type: entry.type, strongCount: entry.strongCount, unownedCount: entry.unownedCount))
  }
}
