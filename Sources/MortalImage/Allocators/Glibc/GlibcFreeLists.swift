/// Finds the chunks that wait in a thread's cache or in a fast bin. They are free, although their
/// neighbours say that they are in use.
struct GlibcFreeLists {
  private typealias Cache = GlibcLayout.ThreadCache

  let memory: FrozenMemory
  /// The chunks that are marked as in use.
  let blocks: [Block]

  /// Their positions in `blocks`.
  func positions(in arenas: [GlibcArena]) -> [Int] {
    var free: [Int] = []
    let smallest = GlibcLayout.threadCaches.map(\.size).min() ?? 0
    let candidates = blocks.filter { $0.size >= smallest }
    for layout in GlibcLayout.threadCaches {
      // A cache is an ordinary chunk, and some versions round its size up twice.
      let sizes = layout.size..<layout.size + 48
      for block in candidates where sizes.contains(block.size) {
        free += members(ofCacheAt: block.start, layout: layout)
      }
    }
    for first in arenas.flatMap({ $0.fastBins(in: memory) }) where first != 0 {
      free += list(from: first, skipping: GlibcLayout.Chunk.headerSize, limit: blocks.count) ?? []
    }
    return free
  }

  /// The chunks that a thread's cache holds, or none if the block is no such cache.
  private func members(ofCacheAt address: Address, layout: Cache) -> [Int] {
    guard let cache = memory.bytes(at: address, count: layout.size) else { return [] }
    var cached: [Int] = []
    /// What the count of each bin would be if it were empty.
    var emptyCounts: [Int] = []
    for bin in 0..<layout.binCount {
      let first = cache.word(at: 2 * layout.binCount + 8 * bin)
      guard let members = list(from: first, skipping: 0, limit: Int(UInt16.max)),
        members.allSatisfy({ belongs(blocks[$0], inBin: bin) })
      else { return [] }
      let count = Int(cache.value(UInt16.self, at: 2 * bin) ?? 0)
      emptyCounts.append(layout.countsDown ? count + members.count : count - members.count)
      cached += members
    }
    let usual = layout.countsDown ? emptyCounts.sorted()[layout.binCount / 2] : 0
    if layout.countsDown, usual == 0 { return [] }
    return emptyCounts.allSatisfy { $0 == usual } ? cached : []
  }

  private func belongs(_ block: Block, inBin bin: Int) -> Bool {
    let exactSize = 24 + 16 * min(bin, Cache.exactBinCount - 1)
    return bin < Cache.exactBinCount ? block.size == exactSize : block.size > exactSize
  }

  /// Follows a free list, whose links point `header` bytes before each block. Fails unless it ends.
  private func list(from first: Address, skipping header: Int, limit: Int) -> [Int]? {
    var members: [Int] = []
    var chunk = first
    while chunk != 0 {
      let start = chunk.offset(by: header)
      guard members.count < limit, let position = blocks.position(startingAt: start),
        let link = memory.word(at: start)
      else { return nil }
      members.append(position)
      // Since glibc 2.32, a link is mixed with its own address.
      let unmixed = link ^ start >> 12
      let isMixed = unmixed == 0 || blocks.position(startingAt: unmixed.offset(by: header)) != nil
      chunk = isMixed ? unmixed : link
    }
    return members
  }
}
