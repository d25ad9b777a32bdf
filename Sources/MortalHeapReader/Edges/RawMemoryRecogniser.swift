import MortalImage
import MortalRuntime

/// Tells what a block is that is no Swift object.
///
/// It is a class so that asking it copies nothing, as it is asked about millions of blocks.
final class RawMemoryRecogniser {
  /// The Blocks runtime that Linux distributions ship counts in another way than Swift's own.
  let trustsCountsOfBlocks: Bool

  private let memory: FrozenMemory
  private let rounding: Rounding
  private let code: [Range<Address>]
  private let images: [Range<Address>]
  private let slabMetadata: Address?
  private let cached: Set<Address>

  /// - Parameters:
  ///   - scanner: A scanner of the same heap.
  ///   - cached: The blocks that Dispatch keeps for reuse.
  init(like scanner: EdgeScanner, cached: Set<Address>) {
    trustsCountsOfBlocks = !scanner.catalog.reflection.images.contains {
      $0.name.hasPrefix(LibraryName.systemBlocksRuntime)
    }
    memory = scanner.memory
    rounding = scanner.rounding
    code = scanner.code
    images = scanner.images
    slabMetadata = scanner.catalog.tasks?.slabMetadata
    self.cached = cached
  }

  /// Whether it has more frames of some task.
  func isSlab(_ bytes: UnsafeRawBufferPointer) -> Bool { bytes.word(at: 0) == slabMetadata }

  /// Its class has no symbol in a stripped static build, so it is known by its shape.
  func isClosureForC(_ bytes: UnsafeRawBufferPointer) -> Bool {
    typealias Layout = RuntimeLayout.Block
    guard bytes.word(at: Layout.flags) & Layout.isOnHeap != 0,
      code.covers(bytes.word(at: Layout.function)), images.covers(bytes.word(at: 0))
    else { return false }
    let descriptor = bytes.word(at: Layout.descriptor)
    guard let size = memory.integer(UInt.self, at: descriptor, plus: Layout.sizeInDescriptor)
    else { return false }
    return rounding.explains(bytes.count, asking: size)
  }

  /// Whether Dispatch keeps it for reuse, so that its pointers keep nothing alive.
  func isCached(_ block: Block) -> Bool { cached.contains(block.start) }

  /// A side table points back at its object. Following that would let a weak reference hide a leak.
  func isSideTable(_ block: Block) -> Bool {
    rounding.explains(block.size, asking: ObjectHeader.sideTableSize)
      && ObjectHeader.owner(ofSideTable: block.start, in: memory) != nil
  }
}
