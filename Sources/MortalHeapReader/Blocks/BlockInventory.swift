import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalSystem

/// Every block of a process: those that its allocators list, those in static data, and where the
/// allocators' records fail, those that a sweep finds.
struct BlockInventory {
  let table: BlockTable
  /// The memory that is accounted for, in order. All other memory may hold roots.
  let claimed: [Range<Address>]
  /// The memory in which whatever is not a block is known to be free, in order.
  let walked: [Range<Address>]
  let staticObjects: [Block]
  /// The starts of the blocks that may be free after all.
  let uncertain: [Address]
  let rounding: Rounding
  let gap: HeapGap?
  /// The touched memory that holds blocks or is free for reuse.
  private let heapBytes: Int
  /// The allocators' own tables, and the pages that they have given back.
  private let reserved: [Range<Address>]

  /// - Parameter distrustsRecords: Whether the allocator's records have been caught out already.
  init(of process: FrozenProcess, catalog: inout ShapeCatalog, distrustsRecords: Bool) {
    var survey = AllocatorSurvey(of: process)
    if distrustsRecords { survey.heap.isDamaged = true }
    gap = survey.isWhole ? nil : survey.unknownAllocator.map(HeapGap.allocator) ?? .damagedHeap
    walked = survey.isWhole ? survey.heap.walked : []
    uncertain = survey.heap.uncertain
    rounding = survey.heap.rounding
    reserved = survey.heap.reserved
    heapBytes = process.touchedParts(of: walked.subtracting(survey.heap.reserved)).totalSize

    // Damaged records may call live memory free, so such memory is swept and taken for roots too.
    var claimed =
      survey.heap.isDamaged
      ? (survey.heap.blocks.map(\.range) + survey.heap.reserved).merged() : survey.heap.walked
    if !survey.isWhole {
      var sweep = HeaderSweep(catalog: catalog)
      let swept = sweep.walk(process, outside: claimed) ?? HeapWalk()
      catalog = sweep.catalog
      survey.heap.blocks.insertInOrder(swept.blocks)
      claimed += swept.walked
    }
    let known = claimed.merged()
    staticObjects = StaticObjects.blocks(in: process, catalog: &catalog).filter {
      !known.overlaps($0.range)
    }
    survey.heap.blocks.insertInOrder(staticObjects)
    self.claimed = (claimed + staticObjects.map(\.range)).merged()
    table = BlockTable(survey.heap.blocks)
  }

  /// The pages of large blocks that were never written, and so cost nothing.
  func untouchedParts(in process: FrozenProcess) -> [BlockUse.Amount] {
    let blocks = table.blocks
    return walked.subtracting(process.touchedParts(of: walked)).flatMap { gap in
      let first = blocks.partitioningIndex { $0.range.upperBound > gap.lowerBound }
      let end = blocks.partitioningIndex { $0.start >= gap.upperBound }
      return (first..<end).filter { blocks[$0].size > Address.pageSize }.map {
        BlockUse.Amount(node: Node($0), bytes: blocks[$0].range.clamped(to: gap).count)
      }
    }
  }

  /// What the allocators keep for reuse, or `nil` if their records cannot tell.
  func freeBytes(besides residentBytesOfBlocks: Int) -> Int? {
    gap == nil ? max(0, heapBytes - (residentBytesOfBlocks - staticBytes)) : nil
  }

  /// Sorts the private pages that hold no blocks by the mappings that they lie in.
  func memoryOutsideHeap(of process: FrozenProcess) -> MemorySplit.OutsideHeap? {
    guard let usage = process.usage else { return nil }
    var rest = usage.privatePages
    func take(_ ranges: [Range<Address>]) -> Int {
      let before = rest.totalSize
      rest = rest.subtracting(ranges.merged())
      return before - rest.totalSize
    }
    var parts = MemorySplit.OutsideHeap()
    parts.allocatorTables = take(reserved)
    _ = take(walked)
    parts.stacks = take(process.stackRanges)
    parts.globals = max(0, take(process.images.map(\.range)) - staticBytes)
    parts.mappedByHand = rest.totalSize
    parts.mappedFiles = usage.files
    return parts
  }

  private var staticBytes: Int { staticObjects.reduce(0) { $0 + $1.cost } }
}
