import MortalProcess

/// Finds Swift objects with no help from the allocator, by looking for their headers.
///
/// It learns nothing about other blocks, and an object's size only from its type.
struct HeaderSweep: Allocator {
  /// The runtime's own tables hold metadata addresses followed by arbitrary bits, which read as huge
  /// counts. A real object with more than this is left as plain memory, which keeps what it holds.
  private static let mostUnownedReferences: UInt32 = 1 << 16

  var catalog: ShapeCatalog

  mutating func walk(_ process: FrozenProcess, outside known: [Range<Address>]) -> HeapWalk? {
    var walk = HeapWalk()
    for range in process.anonymousRanges.subtracting((known + process.stackRanges).merged()) {
      guard let bytes = process.memory.bytes(at: range.lowerBound, count: range.count) else {
        continue
      }
      var offset = Int(range.lowerBound.roundedUp(to: 16) - range.lowerBound)
      while offset + ObjectHeader.size <= bytes.count {
        let address = range.lowerBound.offset(by: offset)
        offset += add(bytes.slice(offset, .max), at: address, in: process.memory, to: &walk)
      }
    }
    measureFinishedTasks(in: &walk, of: process)
    walk.walked = walk.walked.merged()
    return walk
  }

  /// A finished task is as large as its result makes it, which takes the layout of tasks to know.
  private mutating func measureFinishedTasks(in walk: inout HeapWalk, of process: FrozenProcess) {
    var tasks: [Int: Block] = [:]
    for (position, block) in walk.blocks.enumerated() where block.size == ObjectHeader.size {
      guard let bytes = process.memory.bytes(from: block.start),
        catalog.reflection.kind(ofMetadata: bytes.word(at: 0)) == .task
      else { continue }
      let next = walk.blocks.dropFirst(position + 1).first?.start ?? .max
      tasks[position] = Block(
        start: block.start, size: min(bytes.count, Int(clamping: next - block.start)))
    }
    guard
      case .known(let runtime) = TaskRuntime.recognise(
        in: process, blocks: Array(tasks.values), reflection: catalog.reflection)
    else { return }
    catalog.tasks = runtime
    for (position, room) in tasks {
      guard let bytes = process.memory.bytes(at: room.start, count: room.size),
        let index = catalog.shape(of: bytes, metadata: runtime.taskMetadata)
      else { continue }
      walk.blocks[position].size = min(catalog.shapes[index].size, room.size)
      walk.walked.append(walk.blocks[position].range)
    }
  }

  /// Adds the object that `bytes` begin with, if any, and returns how far on the next may be.
  private mutating func add(
    _ bytes: UnsafeRawBufferPointer, at address: Address, in memory: FrozenMemory,
    to walk: inout HeapWalk
  ) -> Int {
    guard let header = ObjectHeader(bytes, at: address, in: memory),
      header.unownedCount <= Self.mostUnownedReferences,
      let index = catalog.shape(of: bytes, metadata: header.metadata)
    else { return 16 }
    let shape = catalog.shapes[index]
    guard header.isDying else {
      let block = Block(
        start: address, size: min(Self.size(of: bytes, at: address, shape: shape), bytes.count))
      walk.blocks.append(block)
      walk.walked.append(block.range)
      return block.size.roundedUp(to: 16)
    }
    // A freed object's stale fields are no roots. Part of it may have been reused already.
    walk.walked.append(address..<address.offset(by: min(shape.size, 256, bytes.count)))
    // An unowned reference keeps the memory of a dead object from being freed.
    if header.unownedCount > 0 {
      walk.blocks.append(Block(start: address, size: ObjectHeader.size))
    }
    return 16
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
