import CMortalShim
import MortalImage
import MortalSystem

/// Which of a stopped process's memory is worth copying.
///
/// Pages that it never touched hold no pointers, and frames that have returned hold none that
/// count.
struct CopyPlan {
  /// Beyond this size a mapping is a sanitizer's shadow, whose page table alone takes minutes.
  private static let hugeMapping = 512 << 30

  /// The addresses that the copy will have, in order.
  private(set) var regions: [Range<Address>]
  /// The parts of them that must be read. The rest is zero.
  private(set) var touched: [Range<Address>]
  /// The mappings that are too large to look through.
  let omitted: [Range<Address>]
  /// The pages of the stacks that hold only frames which have returned.
  let deadStack: [Range<Address>]
  /// The last byte of each mapping of a file.
  let endsOfFiles: [Address]

  /// - Parameter original: For a fork, a thread of its parent. A fork has touched no shared page.
  init(
    of mappings: [Mapping], threads: [ThreadState], readingThrough thread: pid_t,
    original: pid_t? = nil
  ) {
    omitted = mappings.filter { $0.range.count > Self.hugeMapping }.map(\.range)
    deadStack = Self.deadPages(of: threads, in: mappings, readingThrough: thread)
    endsOfFiles = mappings.filter { !$0.isAnonymous }.map { $0.range.upperBound - 1 }
    let leftOut = (omitted + deadStack).merged()
    regions = mappings.map(\.range).merged().subtracting(leftOut)

    let ownPages = PageMap(of: thread)
    let sharedPages = original.map(PageMap.init(of:)) ?? ownPages
    touched = mappings.flatMap { mapping in
      let parts = [mapping.range].subtracting(leftOut)
      guard let pageMap = mapping.isShared ? sharedPages : ownPages, mapping.isAnonymous else {
        return parts
      }
      return parts.flatMap { pageMap.touchedParts(of: $0) }
    }.merged()
  }

  /// The plan for all but some ranges, which must be in order.
  func without(_ ranges: [Range<Address>]) -> CopyPlan {
    var rest = self
    rest.regions = regions.subtracting(ranges)
    rest.touched = touched.subtracting(ranges)
    return rest
  }

  /// The whole pages below each thread's stack pointer.
  private static func deadPages(
    of threads: [ThreadState], in mappings: [Mapping], readingThrough reader: pid_t
  ) -> [Range<Address>] {
    let main = mappings.first(where: \.isMainStack).map { ThreadStack(main: $0.range) }
    return threads.compactMap { thread in
      let record = ThreadStack.record(around: thread.threadPointer, on: .current)
      var buffer = [UInt8](repeating: 0, count: record.count)
      mortal_read_memory(reader, record.lowerBound, &buffer, buffer.count)
      let own = buffer.withUnsafeBytes {
        ThreadStack(controlBlock: thread.threadPointer, record: $0, on: .current)
      }
      guard let dead = (own ?? main)?.deadPart(below: thread.stackPointer, on: .current) else {
        return nil
      }
      return dead.lowerBound..<dead.upperBound.roundedDown(to: kernelPageSize)
    }
  }
}
