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

  /// - Parameter distrustsRecords: Whether the allocator's records have been caught out already.
  init(of process: FrozenProcess, catalog: inout ShapeCatalog, distrustsRecords: Bool) {
    var survey = AllocatorSurvey(of: process)
    if distrustsRecords { survey.heap.isDamaged = true }
    gap = survey.isWhole ? nil : survey.unknownAllocator.map(HeapGap.allocator) ?? .damagedHeap
    walked = survey.isWhole ? survey.heap.walked : []
    uncertain = survey.heap.uncertain
    rounding = survey.heap.rounding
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

  /// What the allocators keep for reuse, or `nil` if their records cannot tell.
  func freeBytes(in process: FrozenProcess, besides liveBytes: Int) -> Int? {
    guard gap == nil else { return nil }
    // A large block may never have been touched, and then costs nothing.
    let large = table.blocks.lazy.filter { $0.size > Address.pageSize }.map(\.range)
    let untouched = Array(large).subtracting(process.touchedParts(of: walked)).totalSize
    let outsideHeap = staticObjects.reduce(0) { $0 + $1.cost }
    return max(0, heapBytes - (liveBytes - untouched - outsideHeap))
  }
}
