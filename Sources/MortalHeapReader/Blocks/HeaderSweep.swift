import MortalImage
import MortalRuntime
import MortalSystem

/// Finds Swift objects with no help from the allocator, by looking for their headers.
///
/// It learns nothing about other blocks, and an object's size only from its type.
struct HeaderSweep: Allocator {
  /// Every allocator puts a Swift object at a multiple of this.
  private static let alignment = 16
  /// The runtime's own tables hold metadata addresses followed by arbitrary bits, which read as
  /// huge counts. A real object with more than this is left as plain memory, which keeps what it
  /// holds.
  private static let mostUnownedReferences: UInt32 = 1 << 16
  /// How much of a freed object is taken to be still free. The rest may have been reused.
  private static let freedPrefix = 256

  var catalog: ShapeCatalog

  mutating func walk(_ process: FrozenProcess, outside known: [Range<Address>]) -> HeapWalk? {
    var walk = HeapWalk()
    for range in process.anonymousRanges.subtracting((known + process.stackRanges).merged()) {
      guard let bytes = process.memory.bytes(at: range.lowerBound, count: range.count) else {
        continue
      }
      var offset = Int(range.lowerBound.roundedUp(to: Self.alignment) - range.lowerBound)
      while offset + ObjectHeader.size <= bytes.count {
        let address = range.lowerBound.offset(by: offset)
        offset += add(bytes.slice(offset), at: address, in: process.memory, to: &walk)
      }
    }
    measureFinishedTasks(in: &walk, of: process)
    walk.walked = walk.walked.merged()
    return walk
  }

  /// Adds the object that `bytes` begin with, if any, and returns how far on the next may be.
  private mutating func add(
    _ bytes: UnsafeRawBufferPointer, at address: Address, in memory: FrozenMemory,
    to walk: inout HeapWalk
  ) -> Int {
    guard let header = ObjectHeader(bytes, at: address, in: memory),
      header.unownedCount <= Self.mostUnownedReferences,
      let index = catalog.shape(of: bytes, at: address)
    else { return Self.alignment }
    let shape = catalog.shapes[index]
    guard header.isDying else {
      let size = min(Self.size(of: bytes, at: address, shape: shape), bytes.count)
      let block = Block(start: address, size: size)
      walk.blocks.append(block)
      walk.walked.append(block.range)
      return size.roundedUp(to: Self.alignment)
    }
    // A freed object's stale fields are no roots.
    walk.walked.append(address..<address.offset(by: min(shape.size, Self.freedPrefix, bytes.count)))
    // An unowned reference keeps the memory of a dead object from being freed.
    if header.unownedCount > 0 {
      walk.blocks.append(Block(start: address, size: ObjectHeader.size))
    }
    return Self.alignment
  }

  /// A finished task is as large as its result makes it, which takes the layout of tasks to know.
  private mutating func measureFinishedTasks(in walk: inout HeapWalk, of process: FrozenProcess) {
    // Each task gets all the room up to the next object, by its position among the blocks.
    var rooms: [Int: Block] = [:]
    for (position, block) in walk.blocks.enumerated() where block.size == ObjectHeader.size {
      guard let bytes = process.memory.bytes(from: block.start),
        catalog.reflection.kind(ofMetadata: bytes.word(at: 0)) == .task
      else { continue }
      let next = walk.blocks.dropFirst(position + 1).first?.start ?? .max
      rooms[position] = Block(
        start: block.start, size: min(bytes.count, Int(clamping: next - block.start)))
    }
    let recognition = TaskRuntime.recognise(
      in: process, blocks: Array(rooms.values), reflection: catalog.reflection)
    guard case .known(let runtime) = recognition else { return }
    catalog.tasks = runtime
    for (position, room) in rooms {
      guard let bytes = process.memory.bytes(at: room.start, count: room.size),
        let index = catalog.shape(of: bytes, at: room.start)
      else { continue }
      walk.blocks[position].size = min(catalog.shapes[index].size, room.size)
      walk.walked.append(walk.blocks[position].range)
    }
  }

  /// The size that an object's type and header give it.
  private static func size(
    of object: UnsafeRawBufferPointer, at address: Address, shape: ObjectShape
  ) -> Int {
    /// The end of `count` elements, or of as many as lie in memory that was ever touched.
    func end(from start: Int, count: UInt, stride: Int) -> Int {
      guard (0...object.count).contains(start) else { return shape.size }
      let fitting = min(Int(clamping: count), (object.count - start) / stride)
      return max(shape.size, start + fitting * stride)
    }
    switch shape.tail {
    case .slack, .ignored:
      return shape.size
    case .words(let start, _):
      // The tail's length is unknown, but the allocator rounds up to at least this.
      return max(shape.size, start).roundedUp(to: alignment)
    case .string:
      return max(shape.size, StringStorage(object).size)
    case .array(let start, let elements):
      return end(from: start, count: ArrayStorage(object).capacity, stride: elements.stride)
    case .hashTable(let keys, let values):
      let table = HashTableStorage(object, at: address, headerSize: shape.size)
      let start = values == nil ? table.keysOffset : table.valuesOffset
      return end(from: start, count: 1 << table.scale, stride: (values ?? keys).stride)
    }
  }
}
