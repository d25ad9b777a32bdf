import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalRuntime
import MortalSystem

/// Turns a run of blocks into nodes and edges.
///
/// Readers share nothing that changes, so each run of a large heap can have a thread of its own.
struct BlockReader {
  /// One record for each block of the heap. Each reader writes only those of its own run.
  typealias Records = UnsafeMutableBufferPointer<EntryTable.Record>

  /// The spare room of a smaller collection does not matter.
  private static let smallestMeasured = 512
  private static let mostRounding = 32
  private static let plainShapeCount = 256
  /// A prime, so that it does not keep landing on the same class in a repeating pattern.
  private static let objectsBetweenTries = 61

  var scanner: EdgeScanner
  private(set) var tracingRoots: [Node] = []
  private(set) var coverage = Coverage()

  private let process: FrozenProcess
  private let raw: RawMemoryRecogniser
  private var taskRoots: TaskRoots
  private var spentRun = SpentMemory.Run()
  /// The class of each type of self-contained object, by the type's position.
  private var metadataOfType: [Address?] = []
  /// The shortcuts for the classes that were met last, by ``slot(of:)``.
  private var plainShapes = [PlainShape](repeating: PlainShape(), count: plainShapeCount)
  private let framesType: UInt32
  private let sideTableType: UInt32
  private let cacheType: UInt32

  init(
    catalog: ShapeCatalog, inventory: BlockInventory, cached: Set<Address>,
    spent: SpentMemory?, of process: FrozenProcess
  ) {
    self.process = process
    scanner = EdgeScanner(catalog: catalog, inventory: inventory, spent: spent)
    raw = RawMemoryRecogniser(like: scanner, cached: cached)
    taskRoots = TaskRoots(reflection: catalog.reflection)
    framesType = scanner.catalog.types.index(of: NodeType(mark: .part, role: .frames))
    sideTableType = scanner.catalog.types.index(of: NodeType(mark: .part, role: .sideTable))
    cacheType = scanner.catalog.types.index(of: NodeType(mark: .part, role: .cache))
  }

  mutating func reserve(nodes: Int) {
    // Few heaps have more than two references for each block.
    scanner.labelOfEdge.reserveHugePages(for: 2 * nodes)
    scanner.links.reserve(nodes: nodes, edges: 2 * nodes) { $0.reserveHugePages(for: $1) }
  }

  /// Reads the blocks at some positions in the table.
  mutating func read(_ run: Range<Int>, into records: Records) throws(HeapError) {
    let blocks = scanner.table.blocks
    let memory = scanner.memory
    let heap = scanner.table.bounds
    // Neighbouring blocks lie in the same region, so that is looked up only once.
    var region = FrozenMemory.Region(start: 0, bytes: .empty)
    for index in run {
      let block = blocks[index]
      if block.start.offset(by: block.size) > region.start.offset(by: region.bytes.count) {
        region.start = block.start
        region.bytes = memory.bytes(from: block.start) ?? .empty
      }
      let bytes = region.bytes.slice(
        Int(truncatingIfNeeded: block.start &- region.start), block.size)
      var record = EntryTable.Record(type: NodeTypeTable.raw)
      let node = Node(truncatingIfNeeded: index)
      if !readPlainObject(bytes, in: block, heap: heap, into: &record) {
        record = read(bytes, in: block, node: node)
      }
      guard scanner.links.edgeCount < CompactGraph.capacity else { throw .tooLarge }
      scanner.links.finishNode()
      records[index] = record
    }
  }

  /// Adds what another reader made of the run after this one's.
  mutating func append(_ next: consuming BlockReader, records: Records) throws(HeapError) {
    guard scanner.links.edgeCount + next.scanner.links.edgeCount < CompactGraph.capacity else {
      throw .tooLarge
    }
    // The other reader has numbered its types and labels in its own way.
    let renumbering = scanner.catalog.adopt(next.scanner.catalog)
    let firstNode = scanner.links.nodeCount
    for node in firstNode..<firstNode + next.scanner.links.nodeCount {
      records[node].type = renumbering.types[Int(records[node].type)]
    }
    for case (let type, let metadata?) in zip(renumbering.types, next.metadataOfType) {
      remember(metadata, ofType: type)
    }
    let firstEdge = scanner.labelOfEdge.count
    scanner.labelOfEdge += next.scanner.labelOfEdge
    scanner.labelOfEdge.withUnsafeMutableBufferPointer { labels in
      for edge in firstEdge..<labels.count { labels[edge] = renumbering.labels[Int(labels[edge])] }
    }
    scanner.links.append(nodesOf: next.scanner.links)
    scanner.use.append(next.scanner.use)
    scanner.unlistedObjects += next.scanner.unlistedObjects
    tracingRoots += next.tracingRoots
    coverage.addCounts(of: next.coverage)
  }

  /// Call this once the whole heap has been read.
  mutating func finish(records: Records) {
    scanner.resolveSpentContexts { [metadataOfType] node in
      metadataOfType.dropFirst(Int(records[Int(node)].type)).first ?? nil
    }
  }

  @inline(never) private mutating func read(
    _ bytes: UnsafeRawBufferPointer, in block: Block, node: Node
  ) -> EntryTable.Record {
    var record = EntryTable.Record(type: NodeTypeTable.raw)
    if !readObject(bytes, in: block, node: node, into: &record) {
      readOtherMemory(bytes, in: block, into: &record)
    }
    return record
  }

  // MARK: Swift objects

  private static func slot(of metadata: Address) -> Int {
    Int(truncatingIfNeeded: metadata / 8) & (plainShapeCount - 1)
  }

  /// Scans a block if a shortcut applies to it, and returns whether one does.
  @inline(__always) private mutating func readPlainObject(
    _ bytes: UnsafeRawBufferPointer, in block: Block, heap: Range<Address>,
    into record: inout EntryTable.Record
  ) -> Bool {
    guard let object = bytes.baseAddress, let header = ObjectHeader(plain: bytes) else {
      return false
    }
    let shape = plainShapes[Self.slot(of: header.metadata)]
    guard shape.metadata == header.metadata, shape.blockSize == bytes.count,
      shape.fits(object, heap: heap)
    else { return false }
    scanner.scanStrongReferences(in: object, among: shape.strongSteps)
    record.type = shape.type
    record.strongCount = header.strongCount
    record.unownedCount = header.unownedCount
    if shape.isSelfContained { scanner.spent?.add(block, to: &spentRun) }
    coverage.objects &+= 1
    coverage.bytes &+= block.cost
    return true
  }

  private mutating func learnShortcut(for shape: ObjectShape, metadata: Address, blockSize: Int) {
    let slot = Self.slot(of: metadata)
    guard plainShapes[slot].metadata != metadata, scanner.catalog.hasOneShape(metadata),
      scanner.rounding.explains(blockSize, asking: shape.size),
      let plain = PlainShape(
        shape, metadata: metadata, blockSize: blockSize, plans: scanner.catalog.plans)
    else { return }
    if shape.isSelfContained { remember(metadata, ofType: shape.type) }
    plainShapes[slot] = plain
  }

  /// Scans a block if it is a live Swift object, and returns whether it is.
  @inline(__always) private mutating func readObject(
    _ bytes: UnsafeRawBufferPointer, in block: Block, node: Node,
    into record: inout EntryTable.Record
  ) -> Bool {
    let memory = scanner.memory
    guard let header = ObjectHeader(bytes, at: block.start, in: memory) else { return false }
    guard let index = scanner.catalog.shape(of: bytes, at: block.start) else {
      if hasUnloadedClass(header) { coverage.unloadedObjects += 1 }
      return false
    }
    let shape = scanner.catalog.shapes[index]
    if header.isDying {
      // A larger block is new memory that still has the header of an earlier tenant.
      guard bytes.count < shape.size || scanner.rounding.explains(bytes.count, asking: shape.size)
      else { return false }
      record.type = deinitialisedType(like: shape.type)
      record.unownedCount = header.unownedCount
      return false
    }
    guard shape.size <= bytes.count else {
      coverage.damagedObjects += 1
      return false
    }

    record.type = shape.type
    var isSound = true
    if shape.isUnfinishedTask, let runtime = scanner.catalog.tasks {
      record.type = readTask(runtime.task(bytes, at: block.start, in: memory))
    } else {
      isSound = scanner.scan(object: bytes, at: block.start, as: shape)
      if case .ignored = shape.tail { readSlab(ofFinishedTask: bytes, at: block.start) }
    }
    if let sideTable = ObjectHeader.sideTable(of: bytes) { scanner.scan(sideTable: sideTable) }
    if bytes.count >= Self.smallestMeasured || shape.length != nil {
      noteSpareRoom(in: bytes, at: block.start, shape: shape)
    }
    // An object that is immortal or damaged has no count to reason with, so it stays in use.
    if shape.isUnfinishedTask || header.strongCount == 0 || !isSound {
      tracingRoots.append(node)
    } else {
      record.strongCount = header.strongCount
      record.unownedCount = header.unownedCount
    }
    if shape.isSelfContained, isSound, scanner.spent != nil,
      ObjectHeader.sideTable(of: bytes) == nil
    {
      remember(header.metadata, ofType: shape.type)
      scanner.spent?.add(block, to: &spentRun)
    }
    coverage.objects += 1
    coverage.bytes += block.cost
    if shape.isPartlyGuessed { coverage.partlyGuessedObjects += 1 }
    if !isSound { coverage.damagedObjects += 1 }
    // Trying now and then is enough, and costs little for the shapes that have no shortcut.
    if coverage.objects % Self.objectsBetweenTries == 0 {
      learnShortcut(for: shape, metadata: header.metadata, blockSize: bytes.count)
    }
    return true
  }

  @inline(__always) private mutating func remember(_ metadata: Address, ofType type: UInt32) {
    while metadataOfType.count <= type { metadataOfType.append(nil) }
    if metadataOfType[Int(type)] == nil { metadataOfType[Int(type)] = metadata }
  }

  private mutating func noteSpareRoom(
    in object: UnsafeRawBufferPointer, at address: Address, shape: ObjectShape
  ) {
    var storage = address
    var used = shape.usedBytes(of: object, at: address)
    if case .buffer(let pointer, let length) = shape.length {
      storage = object.word(at: pointer)
      used = object.word(at: length)
    }
    guard let used, let node = scanner.table.index(containing: storage) else { return }
    let size = scanner.table.blocks[node].cost
    // What the allocator has rounded up is no room.
    guard size >= Self.smallestMeasured, used < size - Self.mostRounding else { return }
    scanner.use.spare.append(.init(node: Node(node), bytes: size - Int(used)))
  }

  /// Scans an unfinished task, and returns its type.
  private mutating func readTask(_ task: AsyncTask) -> UInt32 {
    let references = task.references
    let edgeCount = scanner.links.edgeCount
    if let closure = references.closure { scanner.scan(closure: closure) }
    var type = NodeType.task
    type.root = taskRoots.root(for: task, hasClosure: scanner.links.edgeCount > edgeCount)
    for words in references.words { scanner.scanWords(words, label: scanner.anonymous) }
    return scanner.catalog.types.index(of: type)
  }

  private mutating func readSlab(ofFinishedTask bytes: UnsafeRawBufferPointer, at address: Address)
  {
    guard
      let slab = scanner.catalog.tasks?.task(bytes, at: address, in: scanner.memory).firstOuterSlab,
      scanner.memory.bytes(from: slab).map(raw.isSlab) == true
    else { return }
    withUnsafeBytes(of: slab) { scanner.scanWords($0, label: scanner.anonymous) }
  }

  private mutating func deinitialisedType(like type: UInt32) -> UInt32 {
    let name = scanner.catalog.types[type].shortName
    return scanner.catalog.types.index(of: NodeType(mark: .deinitialised(name)))
  }

  /// Whether a header has the counts of a real object, and a class that is no longer in memory.
  private func hasUnloadedClass(_ header: ObjectHeader) -> Bool {
    // Libraries lie high in memory, and other data seldom has such a pair of words.
    let libraries = Address.lowestOfLibraries..<Address.limit
    guard !header.isDying, libraries.contains(header.metadata), header.unownedCount == 0,
      (1..<1 << 16).contains(header.strongCount)
    else { return false }
    guard process.isMapped(header.metadata) else { return true }
    // The runtime makes a generic class's metadata, and only its descriptor is in the library.
    guard
      let descriptor = ClassMetadata.descriptor(
        ofClass: header.metadata, in: scanner.catalog.reflection)
    else { return false }
    return libraries.contains(descriptor) && !process.isMapped(descriptor)
  }

  // MARK: Other memory

  /// Scans a closure that was handed to C. Returns its count if what it owns is known, or else 0.
  private mutating func readClosureForC(_ bytes: UnsafeRawBufferPointer) -> UInt32 {
    let record = raw.trustsCountsOfBlocks ? BlockRecord(bytes, in: scanner.memory) : nil
    switch record?.contents {
    case .closure(let closure) where scanner.code.covers(closure.word(at: 0)):
      scanner.scan(closure: closure)
    case .workItem(let inner, let rest):
      scanner.addCounted(inner, label: scanner.catalog.plans.label(.strong))
      scanner.scanWords(rest, label: scanner.anonymous)
    default:
      scanner.scanWords(bytes, label: scanner.anonymous)
      return 0
    }
    return record?.count ?? 0
  }

  private mutating func readOtherMemory(
    _ bytes: UnsafeRawBufferPointer, in block: Block, into record: inout EntryTable.Record
  ) {
    coverage.otherBytes += block.cost
    if raw.isClosureForC(bytes) {
      record.type = NodeTypeTable.block
      record.strongCount = readClosureForC(bytes)
    } else if raw.isSlab(bytes) {
      record.type = framesType
      scanner.scanWords(AsyncTask.usedPart(ofSlab: bytes), label: scanner.anonymous)
    } else if raw.isSideTable(block) {
      record.type = sideTableType
    } else if raw.isCached(block) {
      record.type = cacheType
    } else {
      scanner.scanWords(bytes, label: scanner.anonymous)
    }
  }
}
