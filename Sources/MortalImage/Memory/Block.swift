import MortalSystem

/// A block of memory that the program has allocated and not freed.
@usableFromInline
package struct Block: Equatable, Sendable {
  @usableFromInline package var start: Address
  /// How many bytes the program may use, which can be more than it asked for.
  @usableFromInline package var size: Int

  @inlinable package init(start: Address, size: Int) {
    self.start = start
    self.size = size
  }

  @inlinable package var range: Range<Address> { start..<start.offset(by: size) }

  /// What it costs the program.
  ///
  /// Allocators hand out multiples of 16 bytes, of which glibc keeps 8 as a header. The one
  /// exception is jemalloc's smallest class, of 8 bytes.
  @inlinable @inline(__always) package var cost: Int { size == 8 ? 8 : (size &+ 8) & ~15 }

  /// The most that a small request, for a multiple of 16 bytes, usually costs.
  package static func cost(ofRequest size: Int) -> Int { size + 16 }

  /// Whether `address` is the block's last word, which under glibc is also where the next chunk's
  /// header begins. The allocator's own links point there.
  @inlinable package func sharesWithNextChunk(_ address: Address) -> Bool {
    address == range.upperBound &- 8 && address % 16 == 0 && size > 8
  }
}

/// Operations on blocks that are in address order.
extension Array where Element == Block {
  /// The position of the block that holds `address`.
  func position(containing address: Address) -> Int? {
    let position = partitioningIndex(where: { $0.start > address }) - 1
    return position >= 0 && self[position].range.contains(address) ? position : nil
  }

  func position(startingAt address: Address) -> Int? {
    position(containing: address).flatMap { self[$0].start == address ? $0 : nil }
  }

  /// Merges in more blocks, in place.
  package mutating func insertInOrder(_ others: [Block]) {
    var source = count - 1
    var destination = count + others.count - 1
    append(contentsOf: others)
    for block in others.reversed() {
      while source >= 0, self[source].start > block.start {
        self[destination] = self[source]
        source -= 1
        destination -= 1
      }
      self[destination] = block
      destination -= 1
    }
  }

  /// Removes blocks in place. Each run of the remaining blocks is moved only once.
  mutating func remove(atPositions positions: some Sequence<Int>) {
    let gone = Set(positions).sorted() + [count]
    withUnsafeMutableBufferPointer { blocks in
      for (removedBefore, (position, next)) in zip(gone, gone.dropFirst()).enumerated() {
        let run = UnsafeBufferPointer(rebasing: blocks[position + 1..<next])
        _ = blocks[(position - removedBefore)...].update(fromContentsOf: run)
      }
    }
    removeLast(gone.count - 1)
  }
}
