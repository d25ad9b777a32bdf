import MortalProcess

/// Finds Swift objects with no help from the allocator, by looking for their headers.
///
/// It learns nothing about other blocks, and an object's size only from its type.
struct HeaderSweep {
  /// The runtime's own tables hold metadata addresses followed by arbitrary bits, which read as huge
  /// counts. A real object with more than this is left as plain memory, which keeps what it holds.
  private static let mostUnownedReferences: UInt32 = 1 << 16

  /// Returns the objects in `ranges`, live and freed, in address order.
  ///
  /// A freed object is listed so that its stale fields are not taken for roots.
  static func blocks(in ranges: [Range<Address>], catalog: inout ShapeCatalog) -> [Block] {
    let memory = catalog.reflection.memory
    var blocks: [Block] = []
    for range in ranges {
      guard let bytes = memory.bytes(at: range.lowerBound, count: range.count) else { continue }
      var offset = Int(range.lowerBound.roundedUp(to: 16) - range.lowerBound)
      while offset + ObjectHeader.size <= bytes.count {
        let (address, rest) = (range.lowerBound.offset(by: offset), bytes.slice(offset, .max))
        guard let header = ObjectHeader(rest, at: address, in: memory),
          header.unownedCount <= mostUnownedReferences,
          let index = catalog.shape(of: rest, metadata: header.metadata)
        else {
          offset += 16
          continue
        }
        let shape = catalog.shapes[index]
        let size = header.isDying ? min(shape.size, 256) : size(of: rest, at: address, shape: shape)
        if let last = blocks.last, last.range.upperBound > address {
          blocks[blocks.count - 1].size = Int(address - last.start)
        }
        blocks.append(Block(start: address, size: min(size, rest.count)))
        // Part of a freed object may have been reused already.
        offset += header.isDying ? 16 : min(size, rest.count).roundedUp(to: 16)
      }
    }
    return blocks
  }

  private static func size(
    of object: UnsafeRawBufferPointer, at address: Address, shape: ObjectShape
  )
    -> Int
  {
    /// The end of `count` elements, or of as many as lie in memory that was ever touched.
    func end(from start: UInt, count: UInt, stride: Int) -> Int {
      let room = UInt(object.count)
      guard start <= room else { return shape.size }
      return max(shape.size, Int(start) + Int(min(count, (room - start) / UInt(stride))) * stride)
    }
    switch shape.tail {
    case .slack, .ignored:
      return shape.size
    case .words(let start, _):
      // The tail's length is unknown, but the allocator rounds up to at least this.
      return max(shape.size, start).roundedUp(to: 16)
    case .string:
      let capacity = object.word(at: 16)
      return end(from: 32, count: capacity & 0xffff_ffff_ffff + (capacity >> 63) * 8, stride: 1)
    case .array(let start, let elements):
      return end(from: UInt(start), count: object.word(at: 24) >> 1, stride: elements.stride)
    case .hashTable(let keys, let values):
      let buckets: UInt = 1 << (object.value(UInt8.self, at: 32) ?? 0)
      let start = object.word(at: values == nil ? 48 : 56) &- address
      return end(from: start, count: buckets, stride: (values ?? keys).stride)
    }
  }
}
