/// What could be learnt from a process's allocator.
@usableFromInline
package struct AllocatorSurvey: Sendable {
  /// Why some or all of the heap was not walked.
  package enum Gap: Equatable, Sendable {
    /// The program uses another allocator, from the named image if that is known.
    case otherAllocator(String?)
    /// The allocator's records are damaged, and this many bytes lie beyond the damage.
    case damaged(bytes: Int)
  }

  /// The live blocks, in address order.
  package var blocks: [Block] = []
  /// The memory that was walked, in order. Whatever in it is not a block is free, or bookkeeping.
  package var walked: [Range<Address>] = []
  package var gap: Gap?

  /// The bytes that glibc adds to each block.
  @inlinable package static var blockOverhead: Int { 8 }

  package init(of process: FrozenProcess) {
    let replacement = process.images.first {
      !$0.isLibc && !$0.name.hasPrefix("ld-") && $0.export(named: "malloc") != nil
    }
    let anonymous = process.mappings.filter { $0.isAnonymous && $0.isWritable }.map(\.range)
      .merged()
    let libcData = process.images.filter(\.isLibc).flatMap { libc in
      process.mappings.filter { $0.isWritable && $0.range.overlaps(libc.range) }.map(\.range)
    }
    guard let arenas = GlibcArena.all(searching: libcData, in: process.memory) else {
      gap = .otherAllocator(replacement?.name)
      return
    }
    var walker = GlibcWalker(memory: process.memory, arenas: arenas)
    walker.walkHeaps()
    walker.findMappedChunks(in: anonymous, touched: process.touched)
    (blocks, walked) = walker.finish()
    if let replacement {
      // A replacement may be a thin wrapper around glibc, so both kinds of block are looked for.
      gap = .otherAllocator(replacement.name)
    } else if walker.damagedBytes > 0 {
      gap = .damaged(bytes: walker.damagedBytes)
    }
  }
}
