/// Tells which of the blocks that jemalloc's extents have in use lie in the caches of threads.
struct JemallocCacheSurvey {
  /// A cache has a pointer for each of its bins into one block, and other variables have not.
  private static let pointersOfACache = 24

  /// The positions of the cached blocks, and of the blocks that hold the caches' own stacks.
  private(set) var free: [Int] = []
  /// The blocks in the cache of a thread that was stopped inside jemalloc, in order.
  ///
  /// A thread empties its cache only after it has handed the blocks back, so another thread may
  /// already be using one.
  private(set) var uncertain: [Address] = []
  private(set) var isDamaged = false
  /// False if some thread has a cache that is arranged in an unknown way.
  private(set) var isRecognised = true

  /// - Parameter changing: The control blocks of the threads that were stopped inside jemalloc.
  init(
    of process: FrozenProcess, layout: JemallocLayout, blocks: [Block],
    changing: Set<Address>
  ) {
    let running = Set(process.threads.map(\.threadPointer))
    // A fork also has the caches of threads that it never ran, as they were at that moment.
    let inherited = process.isFork ? process.stacks.compactMap(\.controlBlock) : []
    for thread in running.union(inherited) {
      let locals = process.threadLocalRange(beside: thread)
      guard let cache = JemallocThreadCache(in: locals, layout: layout, memory: process.memory)
      else {
        if Self.hasUnknownCache(in: locals, memory: process.memory, blocks: blocks) {
          isRecognised = false
        }
        continue
      }
      let isSettled = running.contains(thread) && !changing.contains(thread)
      for bin in cache.bins {
        add(bin, isSettled: isSettled, memory: process.memory, blocks: blocks)
      }
    }
    uncertain = Set(uncertain).subtracting(free.map { blocks[$0].start }).sorted()
  }

  private mutating func add(
    _ bin: JemallocThreadCache.Bin, isSettled: Bool, memory: FrozenMemory, blocks: [Block]
  ) {
    // The stacks still name blocks that were handed out long ago, and would keep them alive.
    if bin.sizeClass == 0, let stacks = blocks.position(containing: bin.slots.upperBound &- 8) {
      free.append(stacks)
    }
    let size = JemallocLayout.SizeClass.size(bin.sizeClass)
    var members: [Int] = []
    for slot in stride(from: bin.slots.lowerBound, to: bin.slots.upperBound, by: 8) {
      if let position = memory.word(at: slot).flatMap(blocks.position(startingAt:)),
        blocks[position].size == size
      {
        members.append(position)
      } else if isSettled {
        isDamaged = true
        return
      }
    }
    if isSettled { free += members } else { uncertain += members.map { blocks[$0].start } }
  }

  private static func hasUnknownCache(
    in locals: Range<Address>, memory: FrozenMemory, blocks: [Block]
  ) -> Bool {
    var pointerCounts: [Int: Int] = [:]
    for address in stride(from: locals.lowerBound, to: locals.upperBound, by: 8) {
      if let position = memory.word(at: address).flatMap(blocks.position(containing:)) {
        pointerCounts[position, default: 0] += 1
      }
    }
    return pointerCounts.values.contains { $0 >= pointersOfACache }
  }
}
