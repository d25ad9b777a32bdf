/// One of glibc's `malloc_state` records. It has no symbol, so it is found by its shape.
struct GlibcArena {
  private enum Offset {
    static let fastBins = 16
    static let top = 96
    static let next = 2160
    static let systemMemory = 2184
    static let peakSystemMemory = 2192
  }

  private static let size = 2200
  private static let fastBinCount = 10
  /// The size and alignment of the address range that each heap of a later arena reserves.
  private static let heapReservation = 64 << 20
  private static let limit = 65536

  let address: Address
  /// The chunk that ends the newest heap, from which new chunks are cut.
  let top: Address
  private let systemMemory: UInt
  private let next: Address

  var range: Range<Address> { address..<address.offset(by: Self.size) }

  /// The main arena and then the others, or `nil` if glibc's allocator was never used.
  static func all(searching data: [Range<Address>], in memory: FrozenMemory) -> [GlibcArena]? {
    for range in data {
      for address in stride(from: range.lowerBound, to: range.upperBound, by: 8) {
        guard let main = GlibcArena(at: address, in: memory) else { continue }
        var ring = [main]
        while let next = ring.last?.next, ring.count < limit {
          if next == address { return ring }
          guard let arena = GlibcArena(at: next, in: memory) else { break }
          ring.append(arena)
        }
      }
    }
    return nil
  }

  private init?(at address: Address, in memory: FrozenMemory) {
    guard let state = memory.bytes(at: address, count: Self.size) else { return nil }
    self.address = address
    top = state.word(at: Offset.top)
    next = state.word(at: Offset.next)
    systemMemory = state.word(at: Offset.systemMemory)
    guard top % 16 == 0, systemMemory > 0, systemMemory <= state.word(at: Offset.peakSystemMemory),
      state.word(at: Offset.peakSystemMemory) < 1 << 44, memory.word(at: top) != nil
    else { return nil }
  }

  /// The first chunk of each list of small chunks that are free but still marked as in use.
  func fastBins(in memory: FrozenMemory) -> [Address] {
    (0..<Self.fastBinCount).compactMap {
      memory.word(at: address.offset(by: Offset.fastBins + 8 * $0))
    }
  }

  /// The main arena's heap, which grows by `brk`, and the bytes that it also has somewhere else.
  func mainHeap(in memory: FrozenMemory) -> (chunks: Range<Address>, elsewhere: Int) {
    let end = top &+ ((memory.word(at: top.offset(by: 8)) ?? 0) & ~7)
    let start = (end &- systemMemory).roundedUp(to: 16)
    guard start <= top, top < end, memory.bytes(at: start, count: Int(end - start)) != nil else {
      return (top..<top, Int(systemMemory))
    }
    return (start..<end, 0)
  }

  /// A later arena's heaps: each one's whole range, and where its chunks begin.
  func heaps(in memory: FrozenMemory) -> [(range: Range<Address>, firstChunk: Address)] {
    // The arena follows the header of its first heap, which tells us the size of a header.
    let headerSize = Int(address - address.roundedDown(to: Self.heapReservation))
    var heaps: [(range: Range<Address>, firstChunk: Address)] = []
    var start = top.roundedDown(to: Self.heapReservation)
    while let header = memory.bytes(at: start, count: 32), header.word(at: 0) == address,
      header.word(at: 16) <= Self.heapReservation, start % UInt(Self.heapReservation) == 0,
      !heaps.contains(where: { $0.range.lowerBound == start })
    {
      let afterHeader = start.offset(by: headerSize)
      let firstChunk = afterHeader == address ? range.upperBound : afterHeader
      heaps.append((start..<start + header.word(at: 16), firstChunk.roundedUp(to: 16)))
      start = header.word(at: 8)
    }
    return heaps
  }
}
