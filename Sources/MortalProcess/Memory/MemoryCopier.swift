import CMortalShim
import Dispatch
import Synchronization

/// Copies the memory of a stopped process, leaving out the pages that it never touched.
struct MemoryCopier {
  /// The copy, and what was and was not read.
  struct Copy {
    var regions: [FrozenMemory.Region]
    var buffer: MappedBuffer
    /// The ranges that were read. The rest of each region is zero.
    var filled: [Range<Address>]
    var unreadableBytes: Int
  }

  /// Up to this size, reading a mapping whole is quicker than asking which pages exist.
  private static let smallMapping = 256 << 10
  /// Beyond this size a mapping is a sanitizer's shadow, whose page table alone takes minutes.
  private static let hugeMapping = 512 << 30
  private static let pieceSize = 4 << 20

  let thread: pid_t

  func copy(_ mappings: [Mapping]) throws(SystemError) -> Copy {
    let mappings = mappings.filter { $0.range.count <= Self.hugeMapping }
    let ranges = mappings.map(\.range).merged()
    let buffer = try MappedBuffer(count: ranges.reduce(0) { $0 + $1.count })
    var offsets = [0]
    for range in ranges { offsets.append(offsets[offsets.count - 1] + range.count) }

    let pageMap = try? File(path: ProcFS(thread: thread).path("pagemap"))
    let filled = mappings.flatMap { touchedRanges(of: $0, pageMap: pageMap) }.merged()
    var pieces: [(source: Range<Address>, offset: Int)] = []
    for range in filled {
      let region = ranges.firstIndex(past: { $0.upperBound > range.lowerBound })
      let offset = offsets[region] + Int(range.lowerBound - ranges[region].lowerBound)
      if range.count >= Self.pieceSize, let start = buffer.bytes.baseAddress {
        mortal_prefer_huge_pages(start + offset, range.count)
      }
      for start in stride(from: 0, to: range.count, by: Self.pieceSize) {
        pieces.append((range.dropFirst(start).prefix(Self.pieceSize), offset + start))
      }
    }

    let outcome = Mutex(Result<Int, SystemError>.success(0))
    DispatchQueue.concurrentPerform(iterations: pieces.count) { [pieces] index in
      let missed = read(pieces[index].source, into: buffer, at: pieces[index].offset)
      outcome.withLock { $0 = $0.flatMap { total in missed.map { total + $0 } } }
    }
    let regions = zip(ranges, offsets).map { range, offset in
      FrozenMemory.Region(
        start: range.lowerBound, bytes: .init(rebasing: buffer.bytes[offset..<offset + range.count])
      )
    }
    return Copy(
      regions: regions, buffer: buffer, filled: filled,
      unreadableBytes: try outcome.withLock { $0 }.get())
  }

  /// Reads a range, and returns how many of its bytes lay in pages that refused to be read.
  private func read(
    _ range: Range<Address>, into buffer: MappedBuffer, at offset: Int
  ) -> Result<Int, SystemError> {
    var (done, missed) = (0, 0)
    while done < range.count {
      let count = mortal_read_memory(
        thread, range.lowerBound.offset(by: done),
        buffer.bytes.baseAddress?.advanced(by: offset + done),
        range.count - done)
      if count < 0, mortal_errno() != EFAULT { return .failure(.last) }
      if count <= 0 { missed += Address.pageSize }
      done += count > 0 ? count : Address.pageSize
    }
    return .success(missed)
  }

  /// The parts of a mapping that are in memory or in swap. Untouched pages hold no pointers.
  private func touchedRanges(of mapping: Mapping, pageMap: File?) -> [Range<Address>] {
    guard let pageMap, mapping.isAnonymous, mapping.range.count > Self.smallMapping else {
      return [mapping.range]
    }
    let presentOrSwapped: UInt64 = 3 << 62
    var touched: [Range<Address>] = []
    var entries = [UInt64](repeating: 0, count: min(mapping.range.count / Address.pageSize, 65536))
    var address = mapping.range.lowerBound
    while address < mapping.range.upperBound {
      let pages = min(entries.count, Int(mapping.range.upperBound - address) / Address.pageSize)
      let position = off_t(address / UInt(Address.pageSize) * 8)
      guard pread(pageMap.descriptor, &entries, pages * 8, position) == pages * 8 else {
        return [mapping.range]
      }
      for page in 0..<pages where entries[page] & presentOrSwapped != 0 {
        let start = address.offset(by: page * Address.pageSize)
        let first = touched.last?.upperBound == start ? touched.removeLast().lowerBound : start
        touched.append(first..<start.offset(by: Address.pageSize))
      }
      address = address.offset(by: pages * Address.pageSize)
    }
    return touched
  }
}
