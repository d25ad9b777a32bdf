import CMortalPrefetch
import MortalSystem

/// Lists the live chunks of glibc's allocator.
///
/// A heap is a run of chunks, each of which leads to the next by its size. A flag in each says
/// whether the chunk before it is in use.
struct GlibcAllocator: Allocator {
  private typealias Chunk = GlibcLayout.Chunk

  func walk(_ process: FrozenProcess, outside known: [Range<Address>]) -> HeapWalk? {
    let memory = process.memory
    let libcData = process.images.filter(\.isLibc).flatMap(process.writableRanges(of:))
    guard let arenas = GlibcArena.all(searching: libcData, in: memory) else { return nil }

    var walk = HeapWalk()
    var heaps = arenas.dropFirst().flatMap { arena in
      let heaps = arena.heaps(in: memory)
      if heaps.map(\.range).totalSize < arena.systemMemory { walk.isDamaged = true }
      return heaps.map { (heap: $0, top: arena.top) }
    }
    let main = arenas[0]
    let search = GlibcMappingSearch(process: process)
    let elsewhere = (known + heaps.map(\.heap.range)).merged()
    let mainHeaps =
      main.contiguousHeap(in: memory).map { [$0] } ?? search.heaps(of: main, outside: elsewhere)
    heaps += mainHeaps.map { ($0, main.top) }
    // The first heap may begin a few bytes into the memory that the arena was given.
    if mainHeaps.map(\.range).totalSize + 16 <= main.systemMemory { walk.isDamaged = true }

    // Address space is all that the unused part of this costs.
    walk.blocks.reserveHugePages(for: heaps.map(\.heap.range).totalSize / Int(Chunk.smallest))
    for (heap, top) in heaps.sorted(by: { $0.heap.range.lowerBound < $1.heap.range.lowerBound }) {
      guard heap.range.lowerBound >= walk.walked.last?.upperBound ?? 0, !known.overlaps(heap.range)
      else {
        walk.isDamaged = true
        continue
      }
      let end = addChunks(of: heap, top: top, in: memory, to: &walk.blocks)
      walk.walked.append(heap.range.lowerBound..<end)
      if end < heap.range.upperBound { walk.isDamaged = true }
    }

    let mapped = search.mappedChunks(outside: (known + walk.walked).merged())
    walk.blocks.insertInOrder(mapped.map(\.block))
    walk.walked = (walk.walked + mapped.map(\.mapping) + [main.range]).merged()
    let cached = GlibcFreeLists(memory: memory, blocks: walk.blocks).positions(in: arenas)
    walk.blocks.remove(atPositions: cached)
    return walk
  }

  /// Walks one heap, and returns the address up to which it made sense.
  private func addChunks(
    of heap: GlibcArena.Heap, top: Address, in memory: FrozenMemory, to blocks: inout [Block]
  ) -> Address {
    let start = heap.firstChunk
    let end = heap.range.upperBound
    guard start < end, let bytes = memory.bytes(at: start, count: Int(end - start)) else {
      return heap.range.lowerBound
    }
    var offset = 0
    while start.offset(by: offset) != top {
      // Each size leads to the next, so the processor cannot guess ahead by itself.
      mortal_prefetch(bytes.baseAddress?.advanced(by: offset + 1024))
      let size = bytes.word(at: offset + Chunk.sizeField) & ~Chunk.flags
      let room = UInt(bytes.count - offset)
      // A heap that its arena has outgrown ends in a fence of two tiny chunks. No chunk of the
      // program's has less than that after it.
      if room <= 2 * Chunk.smallest, size < Chunk.smallest || size + Chunk.smallest > room { break }
      guard size >= Chunk.smallest, size % 16 == 0, size < room else {
        return start.offset(by: offset + Chunk.sizeField)
      }
      let next = offset + Int(size)
      if bytes.word(at: next + Chunk.sizeField) & Chunk.previousIsInUse != 0 {
        // The program may also use the first word of the next chunk's header.
        blocks.append(
          Block(start: start.offset(by: offset + Chunk.headerSize), size: Int(size) - 8))
      }
      offset = next
    }
    return end
  }
}
