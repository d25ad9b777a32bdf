/// What each version of glibc's allocator keeps where, on a 64-bit processor.
///
/// A process is matched to these rows by the shape of its records, and never by a version number.
enum GlibcLayout {
  /// The offsets in `struct malloc_state`.
  struct Arena {
    let fastBinCount: Int
    let top: Int
    let next: Int
    let systemMemory: Int

    static let flags = 4
    static let fastBins = 16
    var peakSystemMemory: Int { systemMemory + 8 }
    var size: Int { systemMemory + 16 }
  }

  /// `tcache_perthread_struct`: a 16-bit count for each bin, and then the head of each bin's list.
  struct ThreadCache {
    let binCount: Int
    /// Whether a bin counts its free slots instead of its chunks.
    let countsDown: Bool

    /// Each of the first bins holds one size. The later ones hold a range each.
    static let exactBinCount = 64
    var size: Int { binCount * 10 }
  }

  static let arenas = [
    // Up to 2.42.
    Arena(fastBinCount: 10, top: 96, next: 2160, systemMemory: 2184),
    // From 2.43.
    Arena(fastBinCount: 0, top: 8, next: 2072, systemMemory: 2096),
  ]

  static let threadCaches = [
    // Up to 2.41.
    ThreadCache(binCount: 64, countsDown: false),
    // From 2.42.
    ThreadCache(binCount: 76, countsDown: true),
  ]

  /// How much less than its mapping a mapped chunk's size is: up to 2.42, and from 2.43.
  static let mappedChunkShortfalls: [UInt] = [0, 16]

  /// The size and alignment of the addresses that a later arena reserves for each heap: as a rule,
  /// and with `glibc.malloc.hugetlb` set to huge pages of 2 MB or of 1 GB.
  static let heapReservations = [64 << 20, 8 << 20, 4 << 30]

  /// A chunk begins with the size of the free chunk before it, and then its own size and flags.
  enum Chunk {
    static let sizeField = 8
    static let headerSize = 16
    static let smallest: UInt = 32
    /// The flags in the low bits of the size.
    static let previousIsInUse: UInt = 1
    static let isMapped: UInt = 2
    static let flags: UInt = 7
  }
}
