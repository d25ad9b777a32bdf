/// What each version of jemalloc keeps where.
///
/// A process is matched to a row by the shape of its records, and never by a version number.
struct JemallocLayout {
  /// A field of an extent's first word, `e_bits`.
  struct Bits {
    let shift: UInt
    let width: UInt

    func value(in word: UInt) -> Int { Int(word >> shift & (1 << width - 1)) }
  }

  /// How a thread's cache is arranged.
  enum CacheKind {
    /// A bin has a count, and the end of its stack. Small and large bins lie apart.
    case counted
    /// A bin has the top of its stack, and the low 16 bits of the stack's end.
    case topOfStack
  }

  let state: Bits
  let sizeClass: Bits
  let freeCount: Bits
  let cacheKind: CacheKind

  let page: JemallocPage

  static func all(for page: JemallocPage) -> [JemallocLayout] {
    // A slab may have as many regions as the smallest class has in a page.
    let countWidth = page.bits - 2
    return [
      // 5.2
      JemallocLayout(
        state: Bits(shift: 16, width: 2), sizeClass: Bits(shift: 18, width: 8),
        freeCount: Bits(shift: 26, width: countWidth), cacheKind: .counted, page: page),
      // 5.3
      JemallocLayout(
        state: Bits(shift: 17, width: 3), sizeClass: Bits(shift: 20, width: 8),
        freeCount: Bits(shift: 28, width: countWidth), cacheKind: .topOfStack, page: page),
    ]
  }

  /// What both versions share of `extent_t`, which 5.3 calls `edata_t`.
  enum Extent {
    static let isSlab = Bits(shift: 12, width: 1)
    static let address = 8
    /// Its bits below a page are a serial number.
    static let size = 16
    /// A bit for each region of a slab, set if the region is free.
    static let freeMap = 64
    static let recordAlignment = 64
  }

  /// `extent_state_t`. The states after these last only while a thread splits or joins an extent.
  enum State: Int {
    case active, dirty, muzzy, retained
  }

  /// `base_block_t`, which begins each piece of memory that holds jemalloc's own records.
  enum BaseBlock {
    static let alignment = 2 << 20
    static let size = 0
    static let next = 8
    /// Where the unused part begins.
    static let unused = 24
  }

  /// The sizes to which requests are rounded: 8, steps of 16 up to 64, and then four in each
  /// doubling.
  enum SizeClass {
    /// `SC_NSIZES`, which as a class marks an extent that is not in use.
    static let count = 232

    static func size(_ index: Int) -> Int {
      guard index > 4 else { return max(8, 16 * index) }
      let (doublings, steps) = (index - 5).quotientAndRemainder(dividingBy: 4)
      return (64 << doublings) + (steps + 1) * (16 << doublings)
    }
  }
}

/// The size of page that jemalloc was built for, which may be larger than the kernel's.
struct JemallocPage {
  static let all = [12, 14, 16].map(JemallocPage.init)

  let bits: UInt

  var size: Int { 1 << bits }
  /// `SC_NBINS`: the classes below four pages, which are cut from slabs.
  var smallClassCount: Int { 36 + 4 * Int(bits - 12) }
  /// The radix tree gives half of the bits of a page's number to its root, and half to a leaf.
  var leafBits: UInt { bits + (48 - bits) / 2 }
  /// The size of an extent's record up to the end of its bit for each region.
  var recordSize: Int { JemallocLayout.Extent.freeMap + size / 64 }

  /// A slab is the fewest pages that its regions fill exactly.
  func slabSize(of sizeClass: Int) -> Int {
    let region = JemallocLayout.SizeClass.size(sizeClass)
    return region / min(1 << region.trailingZeroBitCount, size) * size
  }
}
