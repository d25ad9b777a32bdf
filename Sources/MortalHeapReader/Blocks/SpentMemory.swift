import MortalImage
import MortalSystem

/// Gives back the parts of a large copy that have been read and will not be needed again, so that
/// the graph can take their place. They then read as zeros.
///
/// A part qualifies if nothing lies in it but *self-contained* objects: arrays, strings, and
/// instances of the program's classes with no side table. Others ask about those only for their
/// class.
final class SpentMemory: Sendable {
  /// The objects that one reader has passed since it last met any other block.
  struct Run {
    fileprivate var range: Range<Address> = 0..<0
  }

  /// With fewer blocks, there is little to gain.
  static let fewestBlocks = 2_000_000
  /// Stands for the class of a closure's context until the whole heap has been read.
  static let unknownMetadata: Address = 8

  private static let leastRun = 256 << 10
  private static let longestRun = 8 << 20
  /// glibc keeps the size of a chunk before its block.
  private static let widestGap: UInt = 8

  private let memory: FrozenMemory
  private let ranges = Guarded<[Range<Address>]>([])

  init(of memory: FrozenMemory) { self.memory = memory }

  var isEmpty: Bool { ranges.withLock { $0.isEmpty } }

  func contains(_ address: Address) -> Bool {
    ranges.withLock { ranges in ranges.contains { $0.contains(address) } }
  }

  /// Adds a self-contained object that has been read. Any other block between two ends the run.
  @inline(__always) func add(_ block: Block, to run: inout Run) {
    let end = block.start.offset(by: block.size)
    guard block.start &- run.range.upperBound > Self.widestGap || run.range.count >= Self.longestRun
    else {
      run.range = run.range.lowerBound..<end
      return
    }
    if run.range.count >= Self.leastRun { discard(run.range) }
    run.range = block.start..<end
  }

  private func discard(_ range: Range<Address>) {
    ranges.withLock { $0.append(range) }
    memory.discard(range)
  }
}
