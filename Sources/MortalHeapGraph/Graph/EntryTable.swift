import MortalGraph
import MortalImage
import MortalSystem

/// What is known about each node of a graph, in two flat arrays.
///
/// One array is the allocator's own list of blocks, and so costs no more memory.
@usableFromInline package struct EntryTable: RandomAccessCollection {
  /// A live block of memory, or with no bytes, a global or a stack.
  @usableFromInline package struct Entry {
    @usableFromInline package var address: Address
    /// What it costs the program, with the allocator's overhead.
    @usableFromInline package var bytes: Int
    /// Its position in the graph's types.
    @usableFromInline package var type: UInt32
    /// Its strong reference count; 0 for a block that has none, or that is never freed.
    @usableFromInline package var strongCount: UInt32
    /// How many `unowned` references point at it.
    @usableFromInline package var unownedCount: UInt32

    @inlinable package init(
      address: Address, bytes: Int, type: UInt32, strongCount: UInt32, unownedCount: UInt32
    ) {
      self.address = address
      self.bytes = bytes
      self.type = type
      self.strongCount = strongCount
      self.unownedCount = unownedCount
    }
  }

  /// The part of an entry that is not its block.
  @usableFromInline package struct Record {
    @usableFromInline package var type: UInt32
    @usableFromInline package var strongCount: UInt32 = 0
    @usableFromInline package var unownedCount: UInt32 = 0

    package init(type: UInt32) { self.type = type }
  }

  @usableFromInline package var records: [Record]
  /// The blocks of the first nodes. The nodes after those have no address and no bytes.
  @usableFromInline private(set) var blocks: [Block]

  package init(blocks: [Block] = [], records: [Record] = []) {
    self.blocks = blocks
    self.records = records
  }

  @usableFromInline package var startIndex: Int { 0 }
  @usableFromInline package var endIndex: Int { records.count }

  @inlinable @inline(__always) package subscript(index: Int) -> Entry {
    let block = index < blocks.count ? blocks[index] : Block(start: 0, size: 0)
    let record = records[index]
    return Entry(
      address: block.start, bytes: block.cost, type: record.type, strongCount: record.strongCount,
      unownedCount: record.unownedCount)
  }

  /// Leaves a node in the graph, but out of every count.
  package mutating func clearBytes(of node: Node) { blocks[Int(node)].size = 0 }

  mutating func reserveCapacity(_ count: Int) {
    blocks.reserveHugePages(for: count)
    records.reserveHugePages(for: count)
  }

  /// Adds an entry to a table in which each has a block.
  package mutating func append(_ entry: Entry) {
    var record = Record(type: entry.type)
    record.strongCount = entry.strongCount
    record.unownedCount = entry.unownedCount
    blocks.append(Block(start: entry.address, size: entry.bytes))
    records.append(record)
  }
}
