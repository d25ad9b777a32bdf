import Dispatch
import MortalGraph
import MortalProcess
import MortalReport

/// Builds the graph of a frozen process.
struct HeapReader {
  /// Fewer blocks than this are read sooner than another thread could learn their types.
  private static let shortestRun = 100_000

  let graph: HeapGraph
  let coverage: Coverage
  private(set) var memorySplit = MemorySplit()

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
    let table = BlockTable(survey.blocks)
    let threads =
      min(CurrentProcess.processors, 8, table.blocks.count / Self.shortestRun)
    var records: [EntryTable.Record] = []
    records.reserveHugePages(for: table.blocks.count + 4096)
    records += repeatElement(.init(type: 0), count: table.blocks.count)
    var reader = try records.withUnsafeMutableBufferPointer { records throws(HeapError) in
      try Self.read(
        table, of: process, into: records, catalog: catalog,
        walked: survey.gap == nil ? survey.walked : [],
        threads: threads)
    }
    reader.addNode(NodeType(mark: .gone("")), to: &records)
    reader.readRoots(of: process, in: process.rootRanges.subtracting(claimed), into: &records)

    var coverage = reader.coverage
    (coverage.allocatorGap, coverage.unreadableBytes) = (survey.gap, process.unreadableBytes)
    var graph = HeapGraph(
      links: reader.scanner.links,
      entries: EntryTable(blocks: table.blocks, records: consume records),
      types: reader.scanner.catalog.types, labelOfEdge: reader.scanner.labelOfEdge,
      labels: reader.scanner.catalog.plans.labels, roots: reader.roots,
      rootQuality: RootQuality(of: process, wasReadWhole: coverage.isWhole))
    if case .exited = process.ending { graph.hasExited = true }
    self.graph = HolderMarker.marking(consume graph, table: table, process: process)
    coverage.buildGaps = reader.scanner.catalog.gaps
    self.coverage = coverage

    (memorySplit.swiftObjects, memorySplit.otherBlocks) = (coverage.bytes, reader.otherBytes)
    if survey.gap == nil {
      // A large block may never have been touched, and then costs nothing.
      let untouched = survey.blocks.lazy.filter { $0.size > 1 << 16 }.map {
        $0.size - process.touchedBytes(in: [$0.range])
      }
      let live = memorySplit.swiftObjects + memorySplit.otherBlocks - untouched.reduce(0, +)
      memorySplit.free = max(0, process.touchedBytes(in: survey.walked) - live)
    }
  }

  private static func read(
    _ table: BlockTable, of process: FrozenProcess,
    into records: UnsafeMutableBufferPointer<EntryTable.Record>, catalog: ShapeCatalog,
    walked: [Range<Address>],
    threads: Int
  ) throws(HeapError) -> BlockReader {
    let (count, threads) = (table.blocks.count, max(1, threads))
    let (blockClass, cached) = (
      blockClass(of: process), DispatchCaches.records(in: process, table: table)
    )
    var results = [Result<BlockReader, HeapError>?](repeating: nil, count: threads)
    results.withUnsafeMutableBufferPointer { results in
      // Each thread writes only its own result and records, and only the first uses the caller's catalog.
      nonisolated(unsafe) let (results, records, first) = (results, records, catalog)
      DispatchQueue.concurrentPerform(iterations: threads) { thread in
        let run = count * thread / threads..<count * (thread + 1) / threads
        var reader = BlockReader(
          catalog: thread == 0
            ? first
            : ShapeCatalog(reflection: Reflection(memory: process.memory, images: process.images)),
          table: table, walked: walked)
        reader.reserve(nodes: thread == 0 ? count + 4096 : run.count)
        results[thread] = Result { () throws(HeapError) in
          try reader.read(run, into: records, blockClass: blockClass, cached: cached)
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

  /// The first word of every block that has been copied to the heap.
  private static func blockClass(of process: FrozenProcess) -> Address? {
    let name = "_NSConcreteMallocBlock"
    let library = process.images.first { $0.name == "libBlocksRuntime.so" }
    return (library?.export(named: name) ?? process.images.first?.symbol(named: name)?.range)?
      .lowerBound
  }
}

extension BlockReader {
  /// Adds a node for each global and each stack that points at anything.
  fileprivate mutating func readRoots(
    of process: FrozenProcess, in ranges: [Range<Address>], into records: inout [EntryTable.Record]
  ) {
    let areas = RootAreas(of: process, ranges: ranges) { scanner.block(pointedAtBy: $0) != nil }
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
      roots.append(Node(records.count))
      addNode(NodeType(holder: area.holder), to: &records)
    }
  }

  fileprivate mutating func addNode(_ type: NodeType, to records: inout [EntryTable.Record]) {
    scanner.links.finishNode()
    records.append(.init(type: scanner.catalog.index(of: type)))
  }
}
