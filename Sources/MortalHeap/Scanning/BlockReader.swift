import MortalGraph
import MortalProcess

/// Turns a run of blocks into nodes and edges.
///
/// Readers share nothing that changes, so each run of a large heap can have a thread of its own.
struct BlockReader {
  var scanner: EdgeScanner
  var roots: [Node] = []
  var coverage = Coverage()
  /// The size of the blocks that are not Swift objects.
  private(set) var otherBytes = 0

  private var tasks: TaskReader?

  /// - Parameter walked: The memory in which whatever is not a block is known to be free.
  init(catalog: ShapeCatalog, table: BlockTable, walked: [Range<Address>]) {
    scanner = EdgeScanner(catalog: catalog, table: table)
    tasks = TaskReader(reflection: catalog.reflection)
    scanner.frameHolders = tasks.map { [$0.taskMetadata, $0.slabMetadata] } ?? []
    scanner.walked = walked
  }

  mutating func reserve(nodes: Int) {
    scanner.labelOfEdge.reserveHugePages(for: 2 * nodes)
    scanner.links.reserve(nodes: nodes, edges: 2 * nodes) { $0.reserveHugePages(for: $1) }
  }

  /// - Parameters:
  ///   - run: Positions in the table of blocks.
  ///   - records: One for each block of the table.
  ///   - blockClass: The first word of every closure that was handed to C.
  ///   - cached: The blocks that Dispatch keeps for reuse.
  mutating func read(
    _ run: Range<Int>, into records: UnsafeMutableBufferPointer<EntryTable.Record>,
    blockClass: Address?, cached: Set<Address>
  )
    throws(HeapError)
  {
    let (blocks, memory) = (scanner.table.blocks, scanner.memory)
    let partType = scanner.catalog.index(of: NodeType(mark: .part))
    var region = (start: Address(0), bytes: UnsafeRawBufferPointer(start: nil, count: 0))
    for index in run {
      let block = blocks[index]
      if block.start.offset(by: block.size) > region.start.offset(by: region.bytes.count) {
        region = (block.start, memory.bytes(from: block.start) ?? .init(start: nil, count: 0))
      }
      let bytes = region.bytes.slice(
        Int(truncatingIfNeeded: block.start &- region.start), block.size)
      var record = EntryTable.Record(type: ShapeCatalog.rawType)

      if !readObject(
        bytes, in: block, node: Node(truncatingIfNeeded: index), into: &record, memory: memory)
      {
        otherBytes += block.cost
        if bytes.word(at: 0) == blockClass { record.type = ShapeCatalog.blockType }
        if bytes.word(at: 0) == tasks?.slabMetadata, let used = tasks?.usedPart(ofSlab: bytes) {
          record.type = partType
          scanner.scanWords(used, label: scanner.rawLabel)
        } else if isSideTable(block) || cached.contains(block.start) {
          record.type = partType
        } else {
          scanner.scanWords(bytes, label: scanner.rawLabel)
        }
      }
      guard scanner.links.edgeCount < CompactGraph.capacity else { throw .tooLarge }
      scanner.links.finishNode()
      records[index] = record
    }
  }

  /// Adds what another reader made of the run after this one's.
  mutating func append(
    _ next: consuming BlockReader, records: UnsafeMutableBufferPointer<EntryTable.Record>
  ) throws(HeapError) {
    guard scanner.links.edgeCount + next.scanner.links.edgeCount < CompactGraph.capacity else {
      throw .tooLarge
    }
    let (types, labels) = scanner.catalog.adopt(next.scanner.catalog)
    let (firstNode, firstEdge) = (scanner.links.nodeCount, scanner.labelOfEdge.count)
    for node in firstNode..<firstNode + next.scanner.links.nodeCount {
      records[node].type = types[Int(records[node].type)]
    }
    scanner.labelOfEdge += next.scanner.labelOfEdge
    scanner.labelOfEdge.withUnsafeMutableBufferPointer { edges in
      for edge in firstEdge..<edges.count { edges[edge] = labels[Int(edges[edge])] }
    }
    scanner.links.append(nodesOf: next.scanner.links)
    roots += next.roots
    otherBytes += next.otherBytes
    coverage.objects += next.coverage.objects
    coverage.bytes += next.coverage.bytes
    coverage.partlyGuessedObjects += next.coverage.partlyGuessedObjects
    coverage.damagedObjects += next.coverage.damagedObjects
  }

  /// Scans a block if it is a live Swift object, and returns whether it is.
  @inline(__always) private mutating func readObject(
    _ bytes: UnsafeRawBufferPointer, in block: Block, node: Node,
    into record: inout EntryTable.Record,
    memory: FrozenMemory
  ) -> Bool {
    guard let header = ObjectHeader(bytes, at: block.start, in: memory),
      let index = scanner.catalog.shape(of: bytes, metadata: header.metadata)
    else { return false }
    let shape = scanner.catalog.shapes[index]
    if header.isDying {
      // A larger block is new memory that still has the header of an earlier tenant.
      guard bytes.count < shape.size + EdgeScanner.slack else { return false }
      record.type = goneType(like: shape.type)
      record.unownedCount = header.unownedCount
      return false
    }
    guard shape.size <= bytes.count else {
      coverage.damagedObjects += 1
      return false
    }
    record.type = shape.type
    let isSound =
      shape.isRoot && readTask(bytes, at: block.start, type: &record.type)
      || scanner.scan(object: bytes, at: block.start, as: shape)
    if shape.isRoot || header.strongCount == 0 || !isSound {
      roots.append(node)
    } else {
      (record.strongCount, record.unownedCount) = (header.strongCount, header.unownedCount)
    }
    coverage.objects += 1
    coverage.bytes += block.cost
    if shape.isPartlyGuessed { coverage.partlyGuessedObjects += 1 }
    if !isSound { coverage.damagedObjects += 1 }
    return true
  }

  private mutating func goneType(like type: UInt32) -> UInt32 {
    scanner.catalog.index(of: NodeType(mark: .gone(scanner.catalog.type(at: type).shortName)))
  }

  /// A side table points back at its object, but following that would let a weak reference hide it.
  private func isSideTable(_ block: Block) -> Bool {
    block.size <= 56 && ObjectHeader.owner(ofSideTable: block.start, in: scanner.memory) != nil
  }

  /// Scans an unfinished task, and returns whether its runtime is one that we can read.
  private mutating func readTask(
    _ bytes: UnsafeRawBufferPointer, at address: Address, type index: inout UInt32
  ) -> Bool {
    guard let (words, closure) = tasks?.parts(of: bytes, at: address) else { return false }
    let edgeCount = scanner.links.edgeCount
    if let closure { scanner.scan(closure: closure) }
    var type = scanner.catalog.type(at: index)
    type.holder = tasks?.holder(of: bytes, hasClosure: scanner.links.edgeCount > edgeCount)
    index = scanner.catalog.index(of: type)
    for part in words { scanner.scanWords(part, label: scanner.rawLabel) }
    return true
  }
}
