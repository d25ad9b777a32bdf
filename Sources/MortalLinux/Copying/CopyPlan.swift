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
  /// Bits of an entry in `/proc/PID/pagemap`.
  private static let presentOrSwapped: UInt64 = 3 << 62
  private static let isGuard: UInt64 = 1 << 58

  /// The addresses that the copy will have, in order.
  let regions: [Range<Address>]
  /// The parts of them that must be read. The rest is zero.
  let touched: [Range<Address>]
  /// The mappings that are too large to look through.
  let omitted: [Range<Address>]

  init(of mappings: [Mapping], threads: [ThreadState], readingThrough thread: pid_t) {
    omitted = mappings.filter { $0.range.count > Self.hugeMapping }.map(\.range)
    let dead = Self.deadPages(of: threads, in: mappings, readingThrough: thread)
    let leftOut = (omitted + dead).merged()
    regions = mappings.map(\.range).merged().subtracting(leftOut)

    let pageMap = try? File(path: ProcFS(thread: thread).path("pagemap"))
    touched = mappings.flatMap { mapping in
      let parts = [mapping.range].subtracting(leftOut)
      guard let pageMap, mapping.isAnonymous else { return parts }
      return parts.flatMap { Self.touchedParts(of: $0, pageMap: pageMap) }
    }.merged()
  }

  /// The whole pages below each thread's stack pointer.
  private static func deadPages(
    of threads: [ThreadState], in mappings: [Mapping], readingThrough reader: pid_t
  ) -> [Range<Address>] {
    let main = mappings.first(where: \.isMainStack).map { ThreadStack(main: $0.range) }
    var buffer = [UInt8](repeating: 0, count: ThreadStack.controlBlockSize)
    return threads.compactMap { thread in
      let own = buffer.withUnsafeMutableBytes { bytes in
        let count = mortal_read_memory(reader, thread.threadPointer, bytes.baseAddress, bytes.count)
        return ThreadStack(
          controlBlock: thread.threadPointer, bytes: .init(rebasing: bytes.prefix(max(0, count))))
      }
      guard let dead = (own ?? main)?.deadPart(below: thread.stackPointer, on: .current) else {
        return nil
      }
      return dead.lowerBound..<dead.upperBound.roundedDown(to: Address.pageSize)
    }
  }

  /// The parts of a range that are in memory or in swap.
  private static func touchedParts(of range: Range<Address>, pageMap: File) -> [Range<Address>] {
    var touched: [Range<Address>] = []
    var entries = [UInt64](repeating: 0, count: min(range.count / Address.pageSize, 65536))
    var address = range.lowerBound
    while address < range.upperBound {
      let pages = min(entries.count, Int(range.upperBound - address) / Address.pageSize)
      let position = off_t(address / UInt(Address.pageSize) * 8)
      guard pread(pageMap.descriptor, &entries, pages * 8, position) == pages * 8 else {
        return [range]
      }
      for page in 0..<pages
      where entries[page] & presentOrSwapped != 0 && entries[page] & isGuard == 0 {
        let start = address.offset(by: page * Address.pageSize)
        let first = touched.last?.upperBound == start ? touched.removeLast().lowerBound : start
        touched.append(first..<start.offset(by: Address.pageSize))
      }
      address = address.offset(by: pages * Address.pageSize)
    }
    return touched
  }
}
