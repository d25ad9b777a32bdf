import MortalGraph
import MortalProcess

/// Builds the graph of a frozen process.
struct HeapReader {
  private(set) var graph = HeapGraph()
  private(set) var coverage = Coverage()

  private let process: FrozenProcess
  private var scanner: EdgeScanner

  init(_ process: FrozenProcess, reflection: Reflection) throws(HeapError) {
    var catalog = ShapeCatalog(reflection: reflection)
    try RuntimeCheck.verify(catalog.layouts)

    var survey = AllocatorSurvey(of: process)
    var claimed = survey.walked
    if survey.gap != nil {
      let unknown = process.anonymousRanges.subtracting((claimed + process.stackRanges).merged())
      let swept = HeaderSweep.blocks(in: unknown, catalog: &catalog)
      survey.blocks.insertInOrder(swept)
      claimed = (claimed + swept.map(\.range)).merged()
    }
    guard survey.blocks.count < CompactGraph.capacity else { throw .tooLarge }
    self.process = process
    scanner = EdgeScanner(catalog: catalog, table: BlockTable(survey.blocks))
    coverage.allocatorGap = survey.gap
    coverage.unreadableBytes = process.unreadableBytes

    try readBlocks()
    findRoots(in: process.rootRanges.subtracting(claimed))
    graph.links = scanner.links
    graph.labelOfEdge = scanner.labelOfEdge
    graph.labels = scanner.catalog.plans.labels
    graph.types = scanner.catalog.types
    graph.rootQuality = RootQuality(of: process, wasReadWhole: coverage.isWhole)
    coverage.buildGaps = scanner.catalog.gaps
  }

  private mutating func readBlocks() throws(HeapError) {
    let (blocks, memory) = (scanner.table.blocks, process.memory)
    let blockClass = blockClass
    graph.entries.reserveCapacity(blocks.count)
    scanner.links.reserve(nodes: blocks.count, edges: 2 * blocks.count)
    scanner.labelOfEdge.reserveCapacity(2 * blocks.count)

    var region = (start: Address(0), bytes: UnsafeRawBufferPointer(start: nil, count: 0))
    for block in blocks {
      if block.range.upperBound > region.start.offset(by: region.bytes.count) {
        region = (block.start, memory.bytes(from: block.start) ?? .init(start: nil, count: 0))
      }
      let bytes = region.bytes.slice(Int(block.start - region.start), block.size)
      var entry = HeapGraph.Entry(
        address: block.start, bytes: (block.size + AllocatorSurvey.blockOverhead) & ~15,
        type: ShapeCatalog.rawType, strongCount: 0, unownedCount: 0)

      if !readObject(bytes, into: &entry), !isSideTable(block) {
        if bytes.word(at: 0) == blockClass { entry.type = ShapeCatalog.blockType }
        scanner.scanWords(bytes, label: scanner.rawLabel)
      }
      guard scanner.links.edgeCount < CompactGraph.capacity else { throw .tooLarge }
      scanner.links.finishNode()
      graph.entries.append(entry)
    }
  }

  /// Scans a block if it is a live Swift object, and returns whether it is.
  private mutating func readObject(
    _ bytes: UnsafeRawBufferPointer, into entry: inout HeapGraph.Entry
  )
    -> Bool
  {
    guard let header = ObjectHeader(bytes, at: entry.address, in: scanner.memory), !header.isDying,
      let index = scanner.catalog.shape(of: bytes, metadata: header.metadata)
    else { return false }
    let shape = scanner.catalog.shapes[index]
    guard shape.size <= bytes.count else {
      coverage.damagedObjects += 1
      return false
    }
    let isSound = scanner.scan(object: bytes, at: entry.address, as: shape)
    entry.type = shape.type
    if shape.isRoot || header.strongCount == 0 || !isSound {
      graph.roots.append(Node(graph.entries.count))
    } else {
      (entry.strongCount, entry.unownedCount) = (header.strongCount, header.unownedCount)
    }
    coverage.objects += 1
    coverage.bytes += entry.bytes
    if shape.isPartlyGuessed { coverage.partlyGuessedObjects += 1 }
    if !isSound { coverage.damagedObjects += 1 }
    return true
  }

  /// A side table points back at its object, but following that would let a weak reference hide it.
  private func isSideTable(_ block: Block) -> Bool {
    block.size <= 56 && ObjectHeader.owner(ofSideTable: block.start, in: scanner.memory) != nil
  }

  private mutating func findRoots(in ranges: [Range<Address>]) {
    var found = NodeSet(capacity: graph.entries.count)
    func consider(_ word: UInt) {
      if let node = scanner.block(pointedAtBy: word), found.insert(Node(node)) {
        graph.roots.append(Node(node))
      }
    }
    process.rootRegisters.forEach(consider)
    for range in ranges {
      let start = range.lowerBound.roundedUp(to: 8)
      guard
        let bytes = process.memory.bytes(
          at: start, count: Int(bitPattern: range.upperBound &- start))
      else { continue }
      for offset in stride(from: 0, to: bytes.count, by: 8) { consider(bytes.word(at: offset)) }
    }
  }

  /// The first word of every block that has been copied to the heap.
  private var blockClass: Address? {
    let name = "_NSConcreteMallocBlock"
    let library = process.images.first { $0.name == "libBlocksRuntime.so" }
    return (library?.export(named: name) ?? process.images.first?.symbol(named: name)?.range)?
      .lowerBound
  }
}
