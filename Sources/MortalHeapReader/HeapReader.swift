import Dispatch
import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalLinux
import MortalReport
import MortalRuntime
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Builds the graph of a frozen process.
///
/// It lists the blocks, scans each by its type, adds a node for each global and stack, and then
/// recognises timers, dispatch sources and observers.
struct HeapReader {
  /// Fewer blocks than this are read sooner than another thread could learn their types.
  private static let shortestRun = 100_000
  private static let mostThreads = 8
  /// Room for the nodes that follow the blocks, so that adding those seldom copies an array.
  private static let spareNodes = 4096

  private(set) var graph = HeapGraph()
  private(set) var coverage = Coverage()
  private(set) var memorySplit = MemorySplit()

  private let process: FrozenProcess
  private let reflection: Reflection
  private let budget: MemoryBudget
  /// The blocks that a thread was freeing when it was stopped, and that nothing points at.
  private var freed: [Node] = []
  /// Whether a strong reference led to a live object that the allocator's records do not list.
  private var hasUnlistedObjects = false
  /// False once a part of the copy has been discarded, after which it cannot be read again.
  private var isCopyWhole = true

  init(_ process: FrozenProcess, reflection: Reflection, budget: MemoryBudget) throws {
    self.process = process
    self.reflection = reflection
    self.budget = budget
    guard LayoutEngine(reflection: reflection).understandsRuntime else {
      let runtime = process.images.first(where: \.isSwiftRuntime) ?? process.images.first
      throw HeapError.unknownRuntime(image: runtime?.path ?? "the program")
    }
    try read(distrustingRecords: false)
    if hasUnlistedObjects, isCopyWhole {
      graph = HeapGraph()
      try read(distrustingRecords: true)
    }
    // Only now does the graph have the list of blocks to itself, so changing that copies nothing.
    for node in freed { graph.entries.clearBytes(of: node) }
  }

  private mutating func read(distrustingRecords: Bool) throws {
    var catalog = ShapeCatalog(reflection: reflection)
    let inventory = BlockInventory(
      of: process, catalog: &catalog, distrustsRecords: distrustingRecords)
    let blocks = inventory.table.blocks
    guard blocks.count < CompactGraph.capacity else { throw HeapError.tooLarge }
    try budget.checkGraph(blockCount: blocks.count)

    var gaps = [inventory.gap].compactMap(\.self)
    if process.unreadableBytes > 0 { gaps.append(.unreadable(bytes: process.unreadableBytes)) }
    if process.missingStackCount > 0 { gaps.append(.stacks(count: process.missingStackCount)) }
    // A sweep has done what it can about tasks, and its own gap covers them.
    if inventory.gap == nil {
      switch TaskRuntime.recognise(in: process, blocks: blocks, reflection: reflection) {
      case .known(let runtime): catalog.tasks = runtime
      case .unknown(let taskCount): gaps.append(.tasks(count: taskCount))
      case .noTasks: break
      }
    }

    var unmarked = try scan(inventory, catalog: catalog)
    unmarked.rootQuality = RootQuality(
      of: process, wasReadWhole: gaps.isEmpty, reflection: reflection)
    if hasUnlistedObjects, !isCopyWhole {
      gaps.append(.damagedHeap)
      unmarked.rootQuality = .missing
    }
    if case .exited = process.ending { unmarked.hasExited = true }
    unmarked.hasFaulted = process.ending == .signalled(SIGSEGV)
    var marker = RootMarker(consume unmarked, inventory: inventory, reflection: reflection)
    marker.markAll()
    graph = marker.graph
    graph.allocations = process.agentTables.map {
      AllocationReader($0, blocks: inventory.table).records
    }
    coverage.gaps = gaps
    if marker.hasUnknownObservers { coverage.gaps.append(.observers) }
    if let gap = coverage.unloadedGap { coverage.gaps.append(gap) }

    freed = unreferenced(
      among: inventory.uncertain.compactMap(inventory.table.index(containing:)).map(Node.init))
    memorySplit.swiftObjects = coverage.bytes
    memorySplit.otherBlocks = freed.reduce(coverage.otherBytes) { $0 - graph[$1].bytes }
    graph.use.untouched = inventory.untouchedParts(in: process)
    let untouched = graph.use.untouched.reduce(0) { $0 + $1.bytes }
    memorySplit.free = inventory.freeBytes(
      besides: memorySplit.swiftObjects + memorySplit.otherBlocks - untouched)
    memorySplit.outsideHeap = inventory.memoryOutsideHeap(of: process)
    memorySplit.resident = process.usage?.resident
    memorySplit.descriptors = process.usage?.descriptors
    memorySplit.threads = process.threads.count
    // A core does not say when it was made.
    if process.usage != nil { memorySplit.time = Int(Date().timeIntervalSince1970 * 1000) }
  }

  /// Makes a node of each block, then one for all freed memory, and then one for each global and
  /// stack.
  private mutating func scan(_ inventory: BlockInventory, catalog: ShapeCatalog) throws(HeapError)
    -> HeapGraph
  {
    let blocks = inventory.table.blocks
    // The readers write every record, and until then its memory costs nothing.
    var records = [EntryTable.Record](unsafeUninitializedCapacity: blocks.count + Self.spareNodes) {
      buffer, count in
      HugePages.prepare(UnsafeRawBufferPointer(buffer))
      count = blocks.count
    }
    var reader = try records.withUnsafeMutableBufferPointer { records throws(HeapError) in
      try readBlocks(inventory, into: records, catalog: catalog)
    }
    func finishNode(_ type: NodeType) {
      reader.scanner.links.finishNode()
      records.append(.init(type: reader.scanner.catalog.types.index(of: type)))
    }
    finishNode(NodeType(mark: .freed))

    var tracingRoots = reader.tracingRoots
    let areas = RootAreas(of: process, inventory: inventory, reflection: reflection) {
      reader.scanner.block(pointedAtBy: $0) != nil
    }
    for area in areas.areas where reader.scanner.scan(area) {
      tracingRoots.append(Node(records.count))
      finishNode(NodeType(root: area.root))
    }

    let scanner = reader.scanner
    let labels = scanner.catalog.plans.labels
    coverage = reader.coverage
    coverage.buildGaps = scanner.catalog.gaps
    isCopyWhole = scanner.spent?.isEmpty ?? true
    hasUnlistedObjects = scanner.unlistedObjects > 0
    var graph = HeapGraph(
      links: scanner.links, entries: EntryTable(blocks: blocks, records: records),
      types: scanner.catalog.types.finished(given: labels), labelOfEdge: scanner.labelOfEdge,
      labels: labels, tracingRoots: tracingRoots)
    graph.use = scanner.use
    return graph
  }

  /// Gives a run of the blocks to each of several threads, and joins what they read.
  private func readBlocks(
    _ inventory: BlockInventory, into records: BlockReader.Records, catalog: ShapeCatalog
  )
    throws(HeapError) -> BlockReader
  {
    let count = inventory.table.blocks.count
    let processors = ProcessInfo.processInfo.activeProcessorCount
    let threads = max(1, min(processors, Self.mostThreads, count / Self.shortestRun))
    let cached = DispatchCaches.records(in: process, inventory: inventory)
    let spent =
      count >= SpentMemory.fewestBlocks && inventory.gap == nil
        && process.memory.isStillReadable == nil
      ? SpentMemory(of: process.memory) : nil
    var results = [Result<BlockReader, HeapError>?](repeating: nil, count: threads)
    results.withUnsafeMutableBufferPointer { results in
      // Each thread writes only its own result and records, and only the first uses the caller's
      // catalog.
      nonisolated(unsafe) let results = results
      nonisolated(unsafe) let records = records
      nonisolated(unsafe) let firstCatalog = catalog
      DispatchQueue.concurrentPerform(iterations: threads) {
        [process, tasks = catalog.tasks] thread in
        var catalog =
          thread == 0
          ? firstCatalog
          : ShapeCatalog(reflection: Reflection(memory: process.memory, images: process.images))
        catalog.tasks = tasks
        let run = count * thread / threads..<count * (thread + 1) / threads
        var reader = BlockReader(
          catalog: catalog, inventory: inventory, cached: cached, spent: spent, of: process)
        reader.reserve(nodes: thread == 0 ? count + Self.spareNodes : run.count)
        results[thread] = Result { () throws(HeapError) in
          try reader.read(run, into: records)
          return reader
        }
      }
    }
    // Taking a result leaves its arrays with one owner, so that appending to them copies nothing.
    guard var whole = try results[0].take()?.get() else { throw .tooLarge }
    for thread in 1..<threads {
      if let next = try results[thread].take()?.get() { try whole.append(next, records: records) }
    }
    whole.finish(records: records)
    return whole
  }

  /// Of some blocks that may be free, those that are no live object and that no other points at.
  private func unreferenced(among uncertain: [Node]) -> [Node] {
    let candidates = uncertain.filter { !graph.kind(of: $0).isSwiftObject }
    guard !candidates.isEmpty else { return [] }
    let links = graph.links
    var isCandidate = NodeSet(capacity: links.nodeCount)
    for node in candidates { isCandidate.insert(node) }
    var isReferenced = NodeSet(capacity: links.nodeCount)
    for node in links.nodes where !isCandidate.contains(node) {
      for edge in links.edges(from: node) { isReferenced.insert(links.target(of: edge)) }
    }
    return candidates.filter { !isReferenced.contains($0) }
  }
}

extension EdgeScanner {
  /// Scans the words of a global or a stack, and returns whether any of them points at a block.
  fileprivate mutating func scan(_ area: RootAreas.Area) -> Bool {
    let edgeCount = links.edgeCount
    area.pointers.withUnsafeBytes { scanWords($0, label: anonymous) }
    for range in area.ranges {
      let start = range.lowerBound.roundedUp(to: 8)
      let words = memory.bytes(at: start, count: Int(bitPattern: range.upperBound &- start))
      scanWords(words ?? .empty, label: anonymous)
    }
    return links.edgeCount > edgeCount
  }
}
