import CMortalShim

/// Lists the live chunks of glibc's allocator.
///
/// A chunk begins with the size of the free chunk before it, and then its own size, whose lowest
/// bit says whether the chunk before it is in use. The program's bytes follow.
struct GlibcWalker {
  private static let headerSize = 16
  private static let smallestChunk: UInt = 32
  private static let cacheBinCount = 64
  /// The usable size of a thread's cache: a count and a list for each bin.
  private static let cacheSize = cacheBinCount * 10 + 8

  private(set) var damagedBytes = 0

  private let memory: FrozenMemory
  private let arenas: [GlibcArena]
  private var blocks: [Block] = []
  private var walked: [Range<Address>] = []
  private var possibleCaches: [Address] = []

  init(memory: FrozenMemory, arenas: [GlibcArena]) {
    self.memory = memory
    self.arenas = arenas
  }

  mutating func walkHeaps() {
    let main = arenas[0].mainHeap(in: memory)
    damagedBytes += main.elsewhere
    var heaps = [(range: main.chunks, firstChunk: main.chunks.lowerBound, top: arenas[0].top)]
    for arena in arenas.dropFirst() {
      heaps += arena.heaps(in: memory).map { ($0.range, $0.firstChunk, arena.top) }
    }
    // Address space is all that the unused part of this costs.
    blocks.reserveHugePages(for: heaps.reduce(0) { $0 + $1.range.count } / Int(Self.smallestChunk))
    for heap in heaps.sorted(by: { $0.range.lowerBound < $1.range.lowerBound }) {
      guard heap.range.lowerBound >= walked.last?.upperBound ?? 0 else { continue }
      let end = walk(from: heap.firstChunk, to: heap.range.upperBound, top: heap.top)
      walked.append(heap.range.lowerBound..<end)
      damagedBytes += Int(heap.range.upperBound - end)
    }
    walked = (walked + [arenas[0].range]).merged()
  }

  /// Finds the large chunks that have a mapping each. The kernel merges neighbouring mappings.
  mutating func findMappedChunks(in anonymous: [Range<Address>], touched: [Range<Address>]) {
    var found: [Range<Address>] = []
    for range in anonymous.subtracting(walked) {
      var page = range.lowerBound.roundedUp(to: Address.pageSize)
      while page < range.upperBound {
        let nextTouched = touched.firstIndex(past: { $0.upperBound > page })
        guard nextTouched < touched.count else { break }
        page = max(page, touched[nextTouched].lowerBound)
        guard page < range.upperBound else { break }
        let size = (memory.word(at: page + 8) ?? 0) &- 2
        let isChunk =
          memory.word(at: page) == 0 && size > 0 && size % UInt(Address.pageSize) == 0
          && size <= range.upperBound - page
        if isChunk { found.append(page..<page + size) }
        page += isChunk ? size : UInt(Address.pageSize)
      }
    }
    walked = (walked + found).merged()
    blocks.insertInOrder(
      found.map {
        Block(start: $0.lowerBound.offset(by: Self.headerSize), size: $0.count - Self.headerSize)
      })
  }

  /// Drops the chunks that wait in a cache, which are free although their neighbours say not.
  mutating func finish() -> (blocks: [Block], walked: [Range<Address>]) {
    var cached = possibleCaches.flatMap(blocksInCache)
    for first in arenas.flatMap({ $0.fastBins(in: memory) }) where first != 0 {
      cached += list(from: first, skipping: Self.headerSize, limit: blocks.count)
    }
    let gone = Set(cached.compactMap(indexOfBlock)).sorted() + [blocks.count]
    blocks.withUnsafeMutableBufferPointer { blocks in
      for (earlier, (index, next)) in zip(gone, gone.dropFirst()).enumerated() {
        _ = blocks[(index - earlier)...].update(
          fromContentsOf: UnsafeBufferPointer(rebasing: blocks[index + 1..<next]))
      }
    }
    blocks.removeLast(gone.count - 1)
    return (blocks, walked)
  }

  /// Walks one heap, and returns the address up to which it made sense.
  private mutating func walk(from start: Address, to end: Address, top: Address) -> Address {
    guard start < end, let heap = memory.bytes(at: start, count: Int(end - start)) else {
      return min(start, end)
    }
    var offset = 0
    while start.offset(by: offset) != top {
      // Each size leads to the next, so the processor cannot guess ahead by itself.
      mortal_prefetch(heap.baseAddress?.advanced(by: offset + 1024))
      let size = heap.word(at: offset + 8) & ~7
      let room = UInt(heap.count - offset)
      // A heap that its arena has outgrown ends in a fence of two tiny chunks.
      if size < Self.smallestChunk, room <= 2 * Self.smallestChunk { break }
      guard size >= Self.smallestChunk, size % 16 == 0, size < room else {
        return start.offset(by: offset + 8)
      }
      if heap.word(at: offset + Int(size) + 8) & 1 != 0 {
        let block = Block(
          start: start.offset(by: offset + Self.headerSize),
          size: Int(size) - AllocatorSurvey.blockOverhead)
        if block.size == Self.cacheSize { possibleCaches.append(block.start) }
        blocks.append(block)
      }
      offset += Int(size)
    }
    return end
  }

  /// The blocks that a thread's cache holds; none unless every list is just what its count says.
  private func blocksInCache(at address: Address) -> [Address] {
    guard let cache = memory.bytes(at: address, count: Self.cacheSize) else { return [] }
    var cached: [Address] = []
    for bin in 0..<Self.cacheBinCount {
      let count = Int(cache.value(UInt16.self, at: 2 * bin) ?? 0)
      let first = cache.word(at: 2 * Self.cacheBinCount + 8 * bin)
      let members = list(from: first, skipping: 0, limit: count + 1)
      guard members.count == count, (count == 0) == (first == 0),
        members.allSatisfy({ indexOfBlock(at: $0).map { blocks[$0].size } == 24 + 16 * bin })
      else { return [] }
      cached += members
    }
    return cached
  }

  /// Follows a free list, whose links point `header` bytes before each block.
  private func list(from first: Address, skipping header: Int, limit: Int) -> [Address] {
    var members: [Address] = []
    var block = first.offset(by: header)
    while members.count < limit, indexOfBlock(at: block) != nil, let link = memory.word(at: block) {
      members.append(block)
      // Since glibc 2.32, a link is mixed with its own address.
      let unmixed = (link ^ block >> 12).offset(by: header)
      block = indexOfBlock(at: unmixed) != nil ? unmixed : link.offset(by: header)
    }
    return members
  }

  private func indexOfBlock(at address: Address) -> Int? {
    let index = blocks.firstIndex(past: { $0.start >= address })
    return index < blocks.count && blocks[index].start == address ? index : nil
  }
}

extension Array where Element == Block {
  /// Merges in more blocks, in place. Both lists must be in address order.
  package mutating func insertInOrder(_ others: [Block]) {
    var (old, destination) = (count - 1, count + others.count - 1)
    append(contentsOf: others)
    for block in others.reversed() {
      while old >= 0, self[old].start > block.start {
        self[destination] = self[old]
        (old, destination) = (old - 1, destination - 1)
      }
      self[destination] = block
      destination -= 1
    }
  }
}
