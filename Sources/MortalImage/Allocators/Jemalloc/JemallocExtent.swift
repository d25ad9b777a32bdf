/// A run of pages that jemalloc manages as one, and what its record says that they hold.
struct JemallocExtent {
  enum Contents {
    /// Equal regions, each of which is a small block or is free.
    case slab(Slab)
    /// One block, which may begin some way into the first page.
    case large(start: Address, sizeClass: Int)
    case free
    /// Addresses whose pages the kernel has taken back.
    case retained
  }

  struct Slab {
    let regionSize: Int
    let regionCount: Int
    /// A bit for each region, set if it is free.
    let freeMap: UnsafeRawBufferPointer
    /// How many regions the record says are free, which a thread changes after the bits.
    let statedFreeCount: Int

    /// For the 64 regions from `first`, a bit for each that is in use.
    func usedRegions(from first: Int) -> UInt {
      let present = regionCount - first >= 64 ? UInt.max : 1 << UInt(regionCount - first) - 1
      return ~freeMap.word(at: first / 8) & present
    }

    var usedCount: Int {
      stride(from: 0, to: regionCount, by: 64).reduce(0) {
        $0 + usedRegions(from: $1).nonzeroBitCount
      }
    }

    var isConsistent: Bool { usedCount + statedFreeCount == regionCount }
  }

  private typealias Field = JemallocLayout.Extent
  private typealias SizeClass = JemallocLayout.SizeClass

  let range: Range<Address>
  let contents: Contents

  /// Fails unless the record agrees with itself, and with the tree at both of its ends.
  init?(
    at page: Address, entry: JemallocRadixTree.Entry, tree: JemallocRadixTree,
    layout: JemallocLayout, in memory: FrozenMemory
  ) {
    guard let record = memory.bytes(at: entry.record, count: layout.page.recordSize) else {
      return nil
    }
    let start = record.word(at: Field.address)
    let size = record.word(at: Field.size).roundedDown(to: layout.page.size)
    guard start.roundedDown(to: layout.page.size) == page, size > 0, size < Address.limit,
      tree.entry(for: page + size - 1)?.record == entry.record
    else { return nil }
    range = page..<page + size

    let bits = record.word(at: 0)
    let sizeClass = layout.sizeClass.value(in: bits)
    let isSlab = Field.isSlab.value(in: bits) == 1
    guard let state = JemallocLayout.State(rawValue: layout.state.value(in: bits)) else {
      return nil
    }
    guard state == .active else {
      guard sizeClass == SizeClass.count else { return nil }
      contents = state == .retained ? .retained : .free
      return
    }
    guard sizeClass < SizeClass.count, sizeClass == entry.sizeClass, isSlab == entry.isSlab else {
      return nil
    }
    guard isSlab else {
      guard start % 64 == 0 else { return nil }
      contents = .large(start: start, sizeClass: sizeClass)
      return
    }
    guard sizeClass < layout.page.smallClassCount, start == page,
      size == layout.page.slabSize(of: sizeClass)
    else { return nil }
    let regionSize = SizeClass.size(sizeClass)
    contents = .slab(
      Slab(
        regionSize: regionSize, regionCount: Int(size) / regionSize,
        freeMap: UnsafeRawBufferPointer(rebasing: record[Field.freeMap...]),
        statedFreeCount: layout.freeCount.value(in: bits)))
  }
}
