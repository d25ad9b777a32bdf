/// One of glibc's `malloc_state` records. It has no symbol, so it is found by its shape.
struct GlibcArena {
  /// A run of chunks, with whatever header comes before the first.
  struct Heap {
    var range: Range<Address>
    var firstChunk: Address
  }

  private static let mostArenas = 65536
  /// `NONCONTIGUOUS_BIT`, in the arena's flags.
  private static let scatteredFlag: UInt32 = 2

  let address: Address
  /// The chunk that ends the newest heap, from which new chunks are cut.
  let top: Address
  /// The size of all its heaps together.
  let systemMemory: UInt
  /// Whether the main arena has had memory from `mmap`, as it does with huge pages.
  let isScattered: Bool

  private let layout: GlibcLayout.Arena
  private let next: Address

  var range: Range<Address> { address..<address.offset(by: layout.size) }

  /// The main arena and then the others, or `nil` if glibc's allocator was never used.
  static func all(searching data: [Range<Address>], in memory: FrozenMemory) -> [GlibcArena]? {
    for layout in GlibcLayout.arenas {
      for range in data {
        for address in stride(from: range.lowerBound, to: range.upperBound, by: 8) {
          if let ring = ring(from: address, layout: layout, in: memory) { return ring }
        }
      }
    }
    return nil
  }

  private static func ring(from start: Address, layout: GlibcLayout.Arena, in memory: FrozenMemory)
    -> [GlibcArena]?
  {
    var ring: [GlibcArena] = []
    var address = start
    while ring.count < mostArenas, let arena = GlibcArena(at: address, layout: layout, in: memory) {
      ring.append(arena)
      address = arena.next
      if address == start { return ring }
    }
    return nil
  }

  private init?(at address: Address, layout: GlibcLayout.Arena, in memory: FrozenMemory) {
    guard let state = memory.bytes(at: address, count: layout.size) else { return nil }
    self.address = address
    self.layout = layout
    top = state.word(at: layout.top)
    next = state.word(at: layout.next)
    systemMemory = state.word(at: layout.systemMemory)
    let flags = state.value(UInt32.self, at: GlibcLayout.Arena.flags) ?? 0
    isScattered = flags & Self.scatteredFlag != 0
    let peak = state.word(at: layout.peakSystemMemory)
    guard top % 16 == 0, systemMemory > 0, systemMemory <= peak, peak < 1 << 44,
      memory.word(at: top) != nil
    else { return nil }
  }

  /// The first chunk of each list of small chunks that are free but still marked as in use.
  func fastBins(in memory: FrozenMemory) -> [Address] {
    (0..<layout.fastBinCount).compactMap {
      memory.word(at: address.offset(by: GlibcLayout.Arena.fastBins + 8 * $0))
    }
  }

  /// Where the heap that has the top chunk ends.
  func topEnd(in memory: FrozenMemory) -> Address {
    let size = memory.word(at: top.offset(by: GlibcLayout.Chunk.sizeField)) ?? 0
    return top &+ (size & ~GlibcLayout.Chunk.flags)
  }

  /// The main arena's heap, if it has only the one that grows by `brk`.
  func contiguousHeap(in memory: FrozenMemory) -> Heap? {
    let end = topEnd(in: memory)
    let start = (end &- systemMemory).roundedUp(to: 16)
    guard !isScattered, start <= top, top < end,
      memory.bytes(at: start, count: Int(bitPattern: end - start)) != nil
    else { return nil }
    return Heap(range: start..<end, firstChunk: start)
  }

  /// A later arena's heaps, newest first.
  ///
  /// Each begins with a `heap_info`: its arena, the heap before it, and its size.
  func heaps(in memory: FrozenMemory) -> [Heap] {
    func heap(at start: Address) -> Range<Address>? {
      guard start % UInt(Address.pageSize) == 0, let header = memory.bytes(at: start, count: 24),
        header.word(at: 0) == address, header.word(at: 16) <= systemMemory
      else { return nil }
      return start..<start + header.word(at: 16)
    }
    let newest = GlibcLayout.heapReservations.map(top.roundedDown(to:)).first {
      heap(at: $0)?.contains(top) == true
    }
    guard var start = newest else { return [] }

    // The arena follows the header of its first heap, which tells us the size of a header.
    let headerSize = Int(address - address.roundedDown(to: Address.pageSize))
    var heaps: [Heap] = []
    var seen = Set<Address>()
    while let whole = heap(at: start), seen.insert(start).inserted {
      let afterHeader = start.offset(by: headerSize)
      let firstChunk = afterHeader == address ? range.upperBound : afterHeader
      heaps.append(Heap(range: whole, firstChunk: firstChunk.roundedUp(to: 16)))
      start = memory.word(at: start + 8) ?? 0
    }
    return heaps
  }
}
