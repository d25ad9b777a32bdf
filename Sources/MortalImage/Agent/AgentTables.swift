/// The stacks that the agent has recorded. The program may have overwritten any of it, so every
/// offset and count is checked.
package struct AgentTables {
  private typealias Offset = AgentLayout.Tables

  package struct Sample {
    package let block: Address
    package let stack: UInt32
    /// The size that the program asked for, up to 128 MB.
    package let size: Int
    /// The mean number of bytes between two samples at the time.
    package let interval: Int
  }

  package struct Stack {
    package enum Frame: Equatable {
      case returnAddress(Address)
      /// Where an async function that awaits the frames before it will go on.
      case resumePoint(Address)
    }

    /// Innermost first.
    package let frames: [Frame]
    /// The stack that started the task which this one ran in.
    package let origin: UInt32?
    /// The XCTest that was running.
    package let test: String?
  }

  package let size: Int
  /// Whether some table has had no room.
  package let isFull: Bool
  /// The mean number of bytes between two samples now.
  package let interval: Int

  private let sampleBytes: UnsafeRawBufferPointer
  private let stackBytes: UnsafeRawBufferPointer
  private let spanBytes: UnsafeRawBufferPointer
  private let leafBytes: UnsafeRawBufferPointer

  /// Fails unless the bytes are what the agent put at that address. They must outlast this value.
  package init?(_ bytes: UnsafeRawBufferPointer, at address: Address) {
    guard Self.begin(with: bytes, in: address..<address.offset(by: bytes.count)) else { return nil }
    func part(at field: Int, stride: Int) -> UnsafeRawBufferPointer {
      let count = min(bytes.word(at: field + 8), UInt(bytes.count / stride))
      return bytes.slice(Int(bitPattern: bytes.word(at: field)), Int(count) * stride)
    }
    size = bytes.count
    isFull = bytes.word(at: Offset.isFull) != 0
    interval = 1 << Int(bytes.word(at: Offset.intervalShift) % 32)
    sampleBytes = part(at: Offset.samples, stride: AgentLayout.Sample.size)
    stackBytes = part(at: Offset.stacks, stride: 1)
    spanBytes = part(at: Offset.spans, stride: 8)
    leafBytes = part(at: Offset.leaves, stride: AgentLayout.leafSize)
  }

  /// Whether some bytes are the start of the tables that the agent has put in a range.
  package static func begin(with bytes: UnsafeRawBufferPointer, in range: Range<Address>) -> Bool {
    bytes.word(at: 0) == AgentLayout.magic && bytes.word(at: Offset.ownAddress) == range.lowerBound
      && bytes.word(at: Offset.size) == range.count
  }

  package var recordsEveryBlock: Bool { !spanBytes.isEmpty }

  package var samples: [Sample] {
    typealias Field = AgentLayout.Sample
    return stride(from: 0, to: sampleBytes.count, by: Field.size).compactMap { offset in
      let key = sampleBytes.word(at: offset)
      let packed = sampleBytes.value(UInt32.self, at: offset + Field.sizeAndShift) ?? 0
      // A slot with no size is being filled or emptied.
      guard key != 0, packed >> Field.shiftBits > 0 else { return nil }
      return Sample(
        block: ~key, stack: sampleBytes.value(UInt32.self, at: offset + Field.stack) ?? 0,
        size: Int(packed >> Field.shiftBits), interval: 1 << Int(packed % (1 << Field.shiftBits)))
    }
  }

  /// The id of each block's stack, or 0, if every block is recorded.
  package func stackIDs(of blocks: [Block]) -> [UInt32] {
    var leafOfKey: [UInt: UnsafeRawBufferPointer] = [:]
    for offset in stride(from: 0, to: spanBytes.count, by: 8) where spanBytes.word(at: offset) != 0
    {
      let span = spanBytes.word(at: offset)
      let leaf = Int(UInt32(truncatingIfNeeded: span)) - 1
      leafOfKey[span >> 32] = leafBytes.slice(leaf * AgentLayout.leafSize, AgentLayout.leafSize)
    }
    // Neighbours share a leaf, and this saves hashing for them.
    var last = (key: UInt.max, leaf: UnsafeRawBufferPointer.empty)
    return blocks.map { block in
      let key = (block.start >> AgentLayout.spanShift) << 1 | (block.start >> 3) & 1
      if key != last.key { last = (key, leafOfKey[key] ?? .empty) }
      let entry = block.start % (1 << AgentLayout.spanShift) / 16
      return last.leaf.value(UInt32.self, at: 4 * Int(entry)) ?? 0
    }
  }

  package func stack(_ id: UInt32) -> Stack? {
    typealias Field = AgentLayout.Stack
    guard let words = words(of: id) else { return nil }
    let frames = stride(from: 0, to: words.count, by: 8).map(words.word(at:)).map { word in
      word & Field.resumePoint == 0
        ? Stack.Frame.returnAddress(word) : .resumePoint(word & ~Field.resumePoint)
    }
    // What a record names was added before it, so following those links ends.
    func earlier(at field: Int) -> UInt32? {
      stackBytes.value(UInt32.self, at: 8 * Int(id) + field).flatMap {
        $0 > 0 && $0 < id ? $0 : nil
      }
    }
    let name = earlier(at: Field.test).flatMap(self.words(of:))
    return Stack(frames: frames, origin: earlier(at: Field.origin), test: name?.string(at: 0))
  }

  private func words(of id: UInt32) -> UnsafeRawBufferPointer? {
    let start = 8 * Int(id)
    let count = stackBytes.word(at: start + AgentLayout.Stack.count)
    guard id > 0, (1...AgentLayout.Stack.deepest).contains(count) else { return nil }
    return stackBytes.slice(start + AgentLayout.Stack.words, 8 * Int(count))
  }
}
