/// One way of telling which parts of a process's memory are live blocks.
package protocol Allocator {
  /// Returns `nil` if the process has no heap that this can read.
  ///
  /// - Parameter known: Memory that is already explained, in order.
  mutating func walk(_ process: FrozenProcess, outside known: [Range<Address>]) -> HeapWalk?
}

/// What an allocator's records say about its heap. Every list is in address order.
package struct HeapWalk: Sendable {
  /// The live blocks.
  package var blocks: [Block] = []
  /// The memory that the records explain. Nothing in it but the blocks keeps anything alive.
  package var walked: [Range<Address>] = []
  /// The parts of `walked` that are not free for reuse either: the allocator's own tables, and
  /// pages that it has given back to the kernel.
  package var reserved: [Range<Address>] = []
  /// The starts of those `blocks` that may be free, as a thread was stopped while it moved them.
  package var uncertain: [Address] = []
  /// Whether some records made no sense, so that live blocks may be missing.
  package var isDamaged = false
  package var rounding = Rounding.toChunk

  package init() {}

  /// Adds the walk of another part of the same process.
  package mutating func merge(_ other: HeapWalk) {
    if other.blocks.count > blocks.count {
      let fewer = blocks
      blocks = other.blocks
      blocks.insertInOrder(fewer)
      rounding = other.rounding
    } else {
      blocks.insertInOrder(other.blocks)
    }
    walked = (walked + other.walked).merged()
    reserved = (reserved + other.reserved).merged()
    uncertain = (uncertain + other.uncertain).sorted()
    isDamaged = isDamaged || other.isDamaged
  }
}

/// How an allocator rounds a request up.
@usableFromInline package enum Rounding: Sendable {
  /// To the next 16 bytes, or a little more if the rest of a free chunk is too small to keep.
  case toChunk
  /// To the next of four sizes in each doubling.
  case toSizeClass

  /// Whether a request for `size` bytes could have got a block of `usable` bytes.
  @inlinable package func explains(_ usable: Int, asking size: Int) -> Bool {
    // glibc rounds up by 15 bytes at most, and adds a rest of 16 that is too small to be a chunk.
    // Its smallest chunk gives 24 bytes for a request of 1. Size classes are a quarter apart.
    let slack = usable - size
    return slack >= 0 && (slack < 40 || self == .toSizeClass && slack < size / 4)
  }
}
