import Dispatch
import MortalGraph
import MortalProcess
import MortalReport

/// Builds the graph of a frozen process.
struct HeapReader {
  /// Fewer blocks than this are read sooner than another thread could learn their types.
  private static let shortestRun = 100_000

  private(set) var graph = HeapGraph()
  private(set) var coverage = Coverage()
  private(set) var memorySplit = MemorySplit()

  /// The blocks that a thread was freeing when it was stopped, and that nothing points at.
  private var freed: [Node] = []

  init(_ process: FrozenProcess, reflection: Reflection, budget: MemoryBudget) throws {
    try RuntimeCheck.verify(LayoutEngine(reflection: reflection))
    try read(process, reflection: reflection, budget: budget, distrustsRecords: false)
    if coverage.unlistedObjects > 0 {
      graph = HeapGraph()
      try read(process, reflection: reflection, budget: budget, distrustsRecords: true)
    }
    for node in freed { graph.entries.clearBytes(of: node) }
  }

  private mutating func read(
    _ process: FrozenProcess, reflection: Reflection, budget: MemoryBudget, distrustsRecords: Bool
  ) throws {
    var catalog = ShapeCatalog(reflection: reflection)
    let inventory = BlockInventory(
      of: process, catalog: &catalog, distrustsRecords: distrustsRecords)
    let table = inventory.table
    guard table.blocks.count < CompactGraph.capacity else { throw HeapError.tooLarge }
    try budget.checkGraph(blockCount: table.blocks.count)

    var gaps = [inventory.gap].compactMap(\.self)
    if process.unreadableBytes > 0 { gaps.append(.unreadable(bytes: process.unreadableBytes)) }
    if process.missingStackCount > 0 { gaps.append(.stacks(count: process.missingStackCount)) }
    // A sweep has done what it can about tasks, and its own gap covers them.
    if inventory.gap == nil {
      switch TaskRuntime.recognise(in: process, blocks: table.blocks, reflection: reflection) {
      case .known(let runtime): catalog.tasks = runtime
      case .unknown(let taskCount): gaps.append(.tasks(count: taskCount))
      case .noTasks: break
      }
    }

    var records: [EntryTable.Record] = []
    records.reserveHugePages(for: table.blocks.count + 4096)
    records += repeatElement(.init(type: 0), count: table.blocks.count)
    var reader = try records.withUnsafeMutableBufferPointer { records throws(HeapError) in
      try Self.readBlocks(inventory, of: process, into: records, catalog: catalog)
    }
    reader.addNode(NodeType(mark: .gone("")), to: &records)
    reader.readRoots(of: process, outside: inventory, into: &records)

    coverage = reader.coverage
    coverage.unlistedObjects = reader.scanner.unlistedObjects
    coverage.buildGaps = reader.scanner.catalog.gaps
    var unmarked = HeapGraph(
      links: reader.scanner.links,
      entries: EntryTable(blocks: table.blocks, records: consume records),
      types: reader.scanner.catalog.types, labelOfEdge: reader.scanner.labelOfEdge,
      labels: reader.scanner.catalog.plans.labels, roots: reader.roots,
      rootQuality: RootQuality(of: process, wasReadWhole: gaps.isEmpty))
    if case .exited = process.ending { unmarked.hasExited = true }
    if let runtime = reader.runtimeRoot { unmarked.weakenStaleWords(inTablesOf: runtime) }
    var marker = HolderMarker(consume unmarked, inventory: inventory, reflection: reflection)
    marker.markAll()
    graph = marker.graph
    coverage.gaps = gaps + (marker.hasUnknownObservers ? [.observers] : [])

    freed = Self.unreferenced(inventory.uncertain, table: table, in: graph)
    memorySplit.swiftObjects = coverage.bytes
    memorySplit.otherBlocks = freed.reduce(reader.otherBytes) { $0 - graph[$1].bytes }
    memorySplit.free = inventory.freeBytes(
      in: process, besides: memorySplit.swiftObjects + memorySplit.otherBlocks)
  }

  private static func readBlocks(
    _ inventory: BlockInventory, of process: FrozenProcess,
    into records: UnsafeMutableBufferPointer<EntryTable.Record>, catalog: ShapeCatalog
  ) throws(HeapError) -> BlockReader {
    let count = inventory.table.blocks.count
    let threads = max(1, min(CurrentProcess.processors, 8, count / shortestRun))
    let cached = DispatchCaches.records(in: process, inventory: inventory)
    let tasks = catalog.tasks
    var results = [Result<BlockReader, HeapError>?](repeating: nil, count: threads)
    results.withUnsafeMutableBufferPointer { results in
      // Each thread writes only its own result and records, and only the first uses the caller's catalog.
      nonisolated(unsafe) let (results, records, first) = (results, records, catalog)
      DispatchQueue.concurrentPerform(iterations: threads) { thread in
        var catalog =
          thread == 0
          ? first
          : ShapeCatalog(reflection: Reflection(memory: process.memory, images: process.images))
        catalog.tasks = tasks
        let run = count * thread / threads..<count * (thread + 1) / threads
        var reader = BlockReader(catalog: catalog, inventory: inventory, of: process)
        reader.reserve(nodes: thread == 0 ? count + 4096 : run.count)
        results[thread] = Result { () throws(HeapError) in
          try reader.read(run, into: records, cached: cached)
          return reader
        }
      }
    }
    guard var whole = try results[0].take()?.get() else { throw .tooLarge }
    for thread in 1..<threads {
      if let next = try results[thread].take()?.get() { try whole.append(next, records: records) }
    }
    return whole
  }

  /// Of some blocks that may be free, those that are no live object and that no other points at.
  private static func unreferenced(_ starts: [Address], table: BlockTable, in graph: HeapGraph)
    -> [Node]
  {
    let candidates = starts.compactMap(table.index(containing:)).map(Node.init)
      .filter { !graph.kind(of: $0).isSwiftObject }
    guard !candidates.isEmpty else { return [] }
    var isCandidate = NodeSet(capacity: graph.links.nodeCount)
    for node in candidates { isCandidate.insert(node) }
    var isReferenced = NodeSet(capacity: graph.links.nodeCount)
    for node in graph.links.nodes where !isCandidate.contains(node) {
      for edge in graph.links.edges(from: node) {
        isReferenced.insert(graph.links.target(of: edge))
      }
    }
    return candidates.filter { !isReferenced.contains($0) }
  }
}

extension BlockReader {
  /// Adds a node for each global and each stack that points at anything.
  fileprivate mutating func readRoots(
    of process: FrozenProcess, outside inventory: BlockInventory,
    into records: inout [EntryTable.Record]
  ) {
    let areas = RootAreas(
      of: process, ranges: process.rootRanges.subtracting(inventory.claimed),
      staticObjects: inventory.staticObjects
    ) { scanner.block(pointedAtBy: $0) != nil }
    for area in areas.areas {
      let edgeCount = scanner.links.edgeCount
      area.pointers.withUnsafeBytes { scanner.scanWords($0, label: scanner.rawLabel) }
      for range in area.ranges {
        let start = range.lowerBound.roundedUp(to: 8)
        guard
          let bytes = process.memory.bytes(
            at: start, count: Int(bitPattern: range.upperBound &- start))
        else { continue }
        scanner.scanWords(bytes, label: scanner.rawLabel)
      }
      guard scanner.links.edgeCount > edgeCount else { continue }
      if area.isSwiftRuntime { runtimeRoot = Node(records.count) }
      roots.append(Node(records.count))
      addNode(NodeType(holder: area.holder), to: &records)
    }
  }

  fileprivate mutating func addNode(_ type: NodeType, to records: inout [EntryTable.Record]) {
    scanner.links.finishNode()
    records.append(.init(type: scanner.catalog.index(of: type)))
  }
}
