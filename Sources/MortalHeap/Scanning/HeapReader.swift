import MortalGraph
import MortalProcess
import MortalReport

/// Builds the graph of a frozen process.
struct HeapReader {
  private(set) var graph = HeapGraph()
  private(set) var coverage = Coverage()

  private(set) var memorySplit = MemorySplit()

  private let process: FrozenProcess
  private var tasks: TaskReader?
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
    tasks = TaskReader(reflection: reflection)
    scanner.frameHolders = tasks.map { [$0.taskMetadata, $0.slabMetadata] } ?? []
    scanner.walked = survey.gap == nil ? survey.walked : []
    coverage.allocatorGap = survey.gap
    coverage.unreadableBytes = process.unreadableBytes

    try readBlocks()
    addNode(NodeType(mark: .gone("")))
    readRoots(in: process.rootRanges.subtracting(claimed))
    graph.links = scanner.links
    graph.labelOfEdge = scanner.labelOfEdge
    graph.labels = scanner.catalog.plans.labels
    graph.types = scanner.catalog.types
    graph.rootQuality = RootQuality(of: process, wasReadWhole: coverage.isWhole)
    if case .exited = process.ending { graph.hasExited = true }
    graph = HolderMarker.marking(graph, table: scanner.table, process: process)
    coverage.buildGaps = scanner.catalog.gaps
    memorySplit.swiftObjects = coverage.bytes
    if survey.gap == nil {
      // A large block may never have been touched, and then costs nothing.
      let untouched = survey.blocks.lazy.filter { $0.size > 1 << 16 }.map {
        $0.size - process.touchedBytes(in: [$0.range])
      }
      let live = memorySplit.swiftObjects + memorySplit.otherBlocks - untouched.reduce(0, +)
      memorySplit.free = max(0, process.touchedBytes(in: survey.walked) - live)
    }
  }

  private mutating func readBlocks() throws(HeapError) {
    let (blocks, memory) = (scanner.table.blocks, process.memory)
    let (blockClass, cached) = (
      blockClass, DispatchCaches.records(in: process, table: scanner.table)
    )
    let partType = scanner.catalog.index(of: NodeType(mark: .part))
    graph.entries.reserveCapacity(blocks.count + 4096)
    scanner.links.reserve(nodes: blocks.count + 4096, edges: 2 * blocks.count)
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

      if !readObject(bytes, into: &entry) {
        memorySplit.otherBlocks += entry.bytes
        if bytes.word(at: 0) == blockClass { entry.type = ShapeCatalog.blockType }
        if let tasks, bytes.word(at: 0) == tasks.slabMetadata {
          entry.type = partType
          scanner.scanWords(tasks.usedPart(ofSlab: bytes), label: scanner.rawLabel)
        } else if isSideTable(block) || cached.contains(block.start) {
          entry.type = partType
        } else {
          scanner.scanWords(bytes, label: scanner.rawLabel)
        }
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
    guard let header = ObjectHeader(bytes, at: entry.address, in: scanner.memory),
      let index = scanner.catalog.shape(of: bytes, metadata: header.metadata)
    else { return false }
    let shape = scanner.catalog.shapes[index]
    if header.isDying {
      // A larger block is new memory that still has the header of an earlier tenant.
      guard bytes.count < shape.size + EdgeScanner.slack else { return false }
      let name = scanner.catalog.type(at: shape.type).shortName
      (entry.type, entry.unownedCount) = (
        scanner.catalog.index(of: NodeType(mark: .gone(name))), header.unownedCount
      )
      return false
    }
    guard shape.size <= bytes.count else {
      coverage.damagedObjects += 1
      return false
    }
    entry.type = shape.type
    let isSound =
      shape.isRoot && readTask(bytes, into: &entry)
      || scanner.scan(object: bytes, at: entry.address, as: shape)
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

  /// Scans an unfinished task, and returns whether its runtime is one that we can read.
  private mutating func readTask(_ bytes: UnsafeRawBufferPointer, into entry: inout HeapGraph.Entry)
    -> Bool
  {
    guard let (words, closure) = tasks?.parts(of: bytes, at: entry.address) else { return false }
    let edgeCount = scanner.links.edgeCount
    if let closure { scanner.scan(closure: closure) }
    var type = scanner.catalog.type(at: entry.type)
    type.holder = tasks?.holder(of: bytes, hasClosure: scanner.links.edgeCount > edgeCount)
    entry.type = scanner.catalog.index(of: type)
    for part in words { scanner.scanWords(part, label: scanner.rawLabel) }
    return true
  }

  /// Adds a node for each global and each stack that points at anything.
  private mutating func readRoots(in ranges: [Range<Address>]) {
    let areas = RootAreas(of: process, ranges: ranges) { [scanner] in
      scanner.block(pointedAtBy: $0) != nil
    }
    for area in areas.areas {
      let edgeCount = scanner.links.edgeCount
      area.registers.withUnsafeBytes { scanner.scanWords($0, label: scanner.rawLabel) }
      for range in area.ranges {
        let start = range.lowerBound.roundedUp(to: 8)
        guard
          let bytes = process.memory.bytes(
            at: start, count: Int(bitPattern: range.upperBound &- start))
        else { continue }
        scanner.scanWords(bytes, label: scanner.rawLabel)
      }
      guard scanner.links.edgeCount > edgeCount else { continue }
      graph.roots.append(Node(graph.entries.count))
      addNode(NodeType(holder: area.holder))
    }
  }

  private mutating func addNode(_ type: NodeType) {
    scanner.links.finishNode()
    graph.entries.append(
      .init(
        address: 0, bytes: 0, type: scanner.catalog.index(of: type), strongCount: 0, unownedCount: 0
      ))
  }

  /// The first word of every block that has been copied to the heap.
  private var blockClass: Address? {
    let name = "_NSConcreteMallocBlock"
    let library = process.images.first { $0.name == "libBlocksRuntime.so" }
    return (library?.export(named: name) ?? process.images.first?.symbol(named: name)?.range)?
      .lowerBound
  }
}
