import CMortalShim
import MortalImage
import MortalSystem

/// The large regions of a process that never changes, each part of which is fetched when it is
/// read.
final class PagedMemory {
  /// How much is kept at a time. A smaller process is simply copied.
  private static let cacheSize = 32 << 20
  private static let smallestRegion = 1 << 20

  static let isStillReadable: @Sendable () -> Bool = { !mortal_paging_has_failed() }

  let regions: [FrozenMemory.Region]
  private let view: MappedBuffer
  private let keeper: AnyObject

  /// Fails if there is little to gain, or if another process is being read in this way.
  ///
  /// - Parameter keeper: What keeps the process there.
  init?(_ plan: CopyPlan, of process: pid_t, keptBy keeper: AnyObject) {
    let ranges = plan.regions.filter {
      [$0].intersection(plan.touched).totalSize >= Self.smallestRegion
    }
    .filter { region in
      // A page beyond the end of a file refuses to be read, and that has to be known beforehand.
      plan.endsOfFiles.filter(region.contains).allSatisfy { address in
        var byte: UInt8 = 0
        return mortal_read_memory(process, address, &byte, 1) == 1
      }
    }
    guard ranges.intersection(plan.touched).totalSize > Self.cacheSize,
      let view = try? MappedBuffer(count: ranges.totalSize)
    else { return nil }

    var regions: [FrozenMemory.Region] = []
    var pieces: [mortal_piece] = []
    var offset = 0
    for range in ranges {
      regions.append(
        .init(
          start: range.lowerBound,
          bytes: UnsafeRawBufferPointer(view.bytes).slice(offset, range.count)))
      pieces += [range].intersection(plan.touched).map {
        mortal_piece(
          offset: offset + Int($0.lowerBound - range.lowerBound), size: $0.count,
          address: $0.lowerBound)
      }
      offset += range.count
    }
    let hasStarted = pieces.withUnsafeBufferPointer { pieces in
      mortal_start_paging(
        mortal_paging(
          process: process, view: view.bytes.baseAddress?.assumingMemoryBound(to: CChar.self),
          size: offset, pieces: pieces.baseAddress, piece_count: pieces.count,
          cache: Self.cacheSize,
          largest_cache: (MemoryLimits.room ?? 0) / 4))
    }
    guard hasStarted else { return nil }
    self.regions = regions
    self.view = view
    self.keeper = keeper
  }

  deinit { mortal_stop_paging() }
}
