import MortalGraph
import MortalProcess

/// Turns a run of blocks into nodes and edges.
///
/// Readers share nothing that changes, so each run of a large heap can have a thread of its own.
struct BlockReader {
  var scanner: EdgeScanner
  var roots: [Node] = []
  /// The root for the variables of the Swift runtime, if that is a library of its own.
  var runtimeRoot: Node?
  var coverage = Coverage()
  /// The size of the blocks that are not Swift objects.
  private(set) var otherBytes = 0

  private let process: FrozenProcess
  private var tasks: TaskReader?

  init(catalog: ShapeCatalog, inventory: BlockInventory, of process: FrozenProcess) {
    self.process = process
    scanner = EdgeScanner(catalog: catalog, inventory: inventory)
    tasks = catalog.tasks.map { TaskReader(runtime: $0, reflection: catalog.reflection) }
  }

  mutating func reserve(nodes: Int) {
    scanner.labelOfEdge.reserveHugePages(for: 2 * nodes)
    scanner.links.reserve(nodes: nodes, edges: 2 * nodes) { $0.reserveHugePages(for: $1) }
  }

  /// - Parameters:
  ///   - run: Positions in the table of blocks.
  ///   - records: One for each block of the table.
  ///   - cached: The blocks that Dispatch keeps for reuse.
  mutating func read(
    _ run: Range<Int>, into records: UnsafeMutableBufferPointer<EntryTable.Record>,
    cached: Set<Address>
  )
    throws(HeapError)
  {
    let blocks = scanner.table.blocks
    let memory = scanner.memory
    let slabMetadata = scanner.catalog.tasks?.slabMetadata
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
        if isClosureForC(bytes) { record.type = ShapeCatalog.blockType }
        if bytes.word(at: 0) == slabMetadata, let used = tasks?.usedPart(ofSlab: bytes) {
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
    coverage.unloadedObjects += next.coverage.unloadedObjects
    scanner.unlistedObjects += next.scanner.unlistedObjects
  }

  /// Scans a block if it is a live Swift object, and returns whether it is.
  @inline(__always) private mutating func readObject(
    _ bytes: UnsafeRawBufferPointer, in block: Block, node: Node,
    into record: inout EntryTable.Record,
    memory: FrozenMemory
  ) -> Bool {
    guard let header = ObjectHeader(bytes, at: block.start, in: memory) else { return false }
    guard let index = scanner.catalog.shape(of: bytes, metadata: header.metadata) else {
      if hasUnloadedClass(header) { coverage.unloadedObjects += 1 }
      return false
    }
    let shape = scanner.catalog.shapes[index]
    if header.isDying {
      // A larger block is new memory that still has the header of an earlier tenant.
      guard bytes.count < shape.size || scanner.rounding.explains(bytes.count, asking: shape.size)
      else { return false }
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

  /// Whether a header has the counts of a real object, and a class that is no longer in memory.
  private func hasUnloadedClass(_ header: ObjectHeader) -> Bool {
    // Libraries lie high in memory, and other data seldom has such a pair of words.
    guard !header.isDying, header.metadata >= 1 << 40, header.unownedCount == 0,
      (1..<1 << 16).contains(header.strongCount)
    else { return false }
    guard process.isMapped(header.metadata) else { return true }
    // The runtime makes a generic class's metadata, and only its descriptor is in the library.
    guard scanner.catalog.reflection.kind(ofMetadata: header.metadata) == .class,
      let descriptor = scanner.memory.word(at: header.metadata.offset(by: ClassMetadata.descriptor))
    else { return false }
    return (1 << 40..<1 << 47).contains(descriptor) && !process.isMapped(descriptor)
  }

  /// Its class has no symbol in a stripped static build, so it is known by its shape.
  private func isClosureForC(_ bytes: UnsafeRawBufferPointer) -> Bool {
    typealias Layout = RuntimeLayout.Block
    guard bytes.word(at: Layout.flags) & Layout.isOnHeap != 0,
      scanner.code.covers(bytes.word(at: Layout.function)),
      scanner.images.covers(bytes.word(at: 0)),
      let size = scanner.memory.word(at: bytes.word(at: Layout.descriptor) &+ 8)
    else { return false }
    return size <= bytes.count && scanner.rounding.explains(bytes.count, asking: Int(size))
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
