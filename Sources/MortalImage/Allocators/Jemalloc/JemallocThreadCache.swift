/// The blocks that one thread keeps for reuse. They are free, although their slabs say not.
///
/// A cache is an array of bins among the thread's own variables, one bin for each size class. It is
/// found by the descriptor that jemalloc keeps for its statistics, which points back at the bins.
struct JemallocThreadCache {
  struct Bin {
    let sizeClass: Int
    /// The slots that hold the addresses of its blocks. The bin's stack ends with them.
    let slots: Range<Address>
  }

  private static let binSize = 24

  private(set) var bins: [Bin] = []

  /// Looks for a cache in a thread's variables. One that its thread has given up has no bins.
  init?(in locals: Range<Address>, layout: JemallocLayout, memory: FrozenMemory) {
    for first in stride(from: locals.lowerBound, to: locals.upperBound, by: 8) {
      let found =
        switch layout.cacheKind {
        case .counted:
          Self.countedBins(at: first, smallBinCount: layout.page.smallClassCount, memory: memory)
        case .topOfStack: Self.stackBins(at: first, within: locals, memory: memory)
        }
      if let found {
        bins = found
        return
      }
    }
    return nil
  }

  /// Reads 5.2's `tcache_t`, in which the descriptor and the arena follow the small bins.
  private static func countedBins(at first: Address, smallBinCount: Int, memory: FrozenMemory)
    -> [Bin]?
  {
    let afterSmallBins = first.offset(by: smallBinCount * binSize)
    guard memory.word(at: afterSmallBins + 56) == first,
      let firstLarge = memory.word(at: afterSmallBins + 64)
    else { return nil }
    guard memory.word(at: afterSmallBins + 72) != 0 else { return [] }
    var bins: [Bin] = []
    for sizeClass in 0..<JemallocLayout.SizeClass.count {
      let address =
        sizeClass < smallBinCount
        ? first.offset(by: sizeClass * binSize)
        : firstLarge.offset(by: (sizeClass - smallBinCount) * binSize)
      // A bin has its count at 4, and the end of its stack at 16.
      guard let bin = memory.bytes(at: address, count: binSize),
        let count = bin.value(UInt16.self, at: 4), case let end = bin.word(at: 16),
        end > 8 * UInt(count)
      else { break }
      bins.append(Bin(sizeClass: sizeClass, slots: end - 8 * UInt(count)..<end))
    }
    return bins
  }

  /// Reads 5.3's `tcache_t`, whose first word leads to the descriptor and the arena.
  private static func stackBins(
    at first: Address, within locals: Range<Address>, memory: FrozenMemory
  )
    -> [Bin]?
  {
    guard let slowPart = memory.word(at: first - 8), locals.contains(slowPart),
      memory.word(at: slowPart + 32) == first
    else { return nil }
    guard memory.word(at: slowPart + 40) != 0 else { return [] }
    // `TCACHE_NBINS_MAX`: the classes up to 8 MB.
    let mostBins = 73
    var bins: [Bin] = []
    for sizeClass in 0..<mostBins {
      // A bin has the top of its stack at 0, and the low bits of the stack's end at 20.
      guard let bin = memory.bytes(at: first.offset(by: sizeClass * binSize), count: binSize),
        let lowBitsOfEnd = bin.value(UInt16.self, at: 20), case let top = bin.word(at: 0),
        top != 0, top < 1 << 48
      else { break }
      let length = lowBitsOfEnd &- UInt16(truncatingIfNeeded: top)
      bins.append(Bin(sizeClass: sizeClass, slots: top..<top + UInt(length)))
    }
    return bins
  }
}
