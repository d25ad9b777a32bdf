import MortalSystem

/// Finds the memory that glibc's allocator has mapped and keeps no list of.
///
/// The kernel merges neighbouring mappings, so any page may begin one.
struct GlibcMappingSearch {
  struct MappedChunk {
    let mapping: Range<Address>
    let block: Block
  }

  private typealias Chunk = GlibcLayout.Chunk

  private static let pageSize = UInt(Address.pageSize)
  /// The largest alignment that is looked for, as a power of two.
  private static let largestAlignment = 30
  /// Words that are not chunks seldom lead from one to the next this many times.
  private static let longChain = 64

  let process: FrozenProcess

  /// The large chunks that have a mapping each.
  func mappedChunks(outside known: [Range<Address>]) -> [MappedChunk] {
    var found: [MappedChunk] = []
    search(outside: known) { page, limit in
      guard let first = mappedChunk(at: page, inMappingFrom: page) else {
        return page + Self.pageSize
      }
      let chunk = alignedChunk(inMappingFrom: page, before: limit) ?? first
      guard chunk.mapping.upperBound <= limit else { return page + Self.pageSize }
      found.append(chunk)
      return chunk.mapping.upperBound
    }
    return found
  }

  /// The heaps of a main arena that did not get all of its memory from `brk`.
  func heaps(of arena: GlibcArena, outside known: [Range<Address>]) -> [GlibcArena.Heap] {
    var heaps: [GlibcArena.Heap] = []
    search(outside: known) { page, limit in
      let chain = followChunks(from: page, before: limit, in: arena)
      if chain.isHeap { heaps.append(.init(range: page..<chain.end, firstChunk: page)) }
      // A long chain that breaks off is a damaged heap, and no later page of it begins another.
      let isPassed = chain.isHeap || chain.length >= Self.longChain
      return max(page + Self.pageSize, isPassed ? chain.end.roundedUp(to: Address.pageSize) : 0)
    }
    return heaps
  }

  /// Calls `examine` on touched pages in order. It returns the page at which to go on.
  private func search(
    outside known: [Range<Address>], examine: (_ page: Address, _ limit: Address) -> Address
  ) {
    let touched = process.touched
    for range in process.writableAnonymousRanges.subtracting(known) {
      var page = range.lowerBound.roundedUp(to: Address.pageSize)
      while case let next = touched.partitioningIndex(where: { $0.upperBound > page }),
        next < touched.count
      {
        page = max(page, touched[next].lowerBound)
        guard page < range.upperBound, range.upperBound - page >= Self.pageSize else { break }
        page = examine(page, range.upperBound)
      }
    }
  }

  /// A mapped chunk's first word is its offset in the mapping, with a flag for huge pages.
  private func mappedChunk(at chunk: Address, inMappingFrom start: Address) -> MappedChunk? {
    guard let header = process.memory.bytes(at: chunk, count: Chunk.headerSize),
      header.word(at: 0) & ~1 == chunk - start,
      header.word(at: Chunk.sizeField) & Chunk.flags == Chunk.isMapped,
      case let size = header.word(at: Chunk.sizeField) & ~Chunk.flags,
      (Chunk.smallest..<Address.limit).contains(size),
      let shortfall = GlibcLayout.mappedChunkShortfalls.first(where: {
        (chunk + size + $0) % Self.pageSize == 0
      })
    else { return nil }
    // With the shortfall, a block ends in a word of the next header, as those in a heap do.
    let block = Block(
      start: chunk.offset(by: Chunk.headerSize), size: Int(size + shortfall / 2) - Chunk.headerSize)
    return MappedChunk(mapping: start..<chunk + size + shortfall, block: block)
  }

  /// `posix_memalign` writes a second header further in, and the first is never changed again.
  private func alignedChunk(inMappingFrom start: Address, before limit: Address) -> MappedChunk? {
    for shift in 5...Self.largestAlignment {
      let first = start.offset(by: Chunk.headerSize).roundedUp(to: 1 << shift)
      // Some versions go on to the second such place if the first is very near.
      for block in [first, first.offset(by: 1 << shift)] where block < limit {
        let header = block.offset(by: -Chunk.headerSize)
        if let chunk = mappedChunk(at: header, inMappingFrom: start) { return chunk }
      }
    }
    return nil
  }

  /// A heap's chunks lead exactly to the arena's top, or to a fence at the end of a page.
  private func followChunks(from start: Address, before limit: Address, in arena: GlibcArena) -> (
    end: Address, length: Int, isHeap: Bool
  ) {
    guard let bytes = process.memory.bytes(from: start),
      bytes.word(at: Chunk.sizeField) & Chunk.flags == Chunk.previousIsInUse
    else { return (start, 0, false) }
    var offset = 0
    var length = 0
    while start.offset(by: offset) != arena.top {
      let chunk = start.offset(by: offset)
      let size = bytes.word(at: offset + Chunk.sizeField) & ~Chunk.previousIsInUse
      if size == Chunk.headerSize {
        let end = chunk.offset(by: 1).roundedUp(to: Address.pageSize)
        let last = bytes.word(at: Int(end - start) - Chunk.sizeField)
        let isFence = end - chunk <= 48 && last == UInt(Chunk.headerSize) | Chunk.previousIsInUse
        return (isFence ? end : chunk, length, isFence && length > 0)
      }
      guard size >= Chunk.smallest, size % 16 == 0, size < limit - chunk else {
        return (chunk, length, false)
      }
      offset += Int(size)
      length += 1
    }
    let end = arena.topEnd(in: process.memory)
    return arena.top < end && end <= limit ? (end, length, true) : (arena.top, length, false)
  }
}
