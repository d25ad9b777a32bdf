import MortalImage
import MortalSystem

/// `/proc/PID/pagemap`, which has a word about each page of a process.
struct PageMap {
  private static let presentOrSwapped: UInt64 = 3 << 62
  private static let isFileOrShared: UInt64 = 1 << 61
  private static let isGuard: UInt64 = 1 << 58

  private let file: File

  init?(of thread: pid_t) {
    guard let file = try? File(path: ProcFS(thread: thread).path("pagemap")) else { return nil }
    self.file = file
  }

  /// The parts of a range that are in memory or in swap.
  func touchedParts(of range: Range<Address>) -> [Range<Address>] {
    parts(of: range, without: Self.isGuard)
  }

  /// Those of them that the process shares with no file.
  func privateParts(of range: Range<Address>) -> [Range<Address>] {
    parts(of: range, without: Self.isGuard | Self.isFileOrShared)
  }

  private func parts(of range: Range<Address>, without unwanted: UInt64) -> [Range<Address>] {
    var parts: [Range<Address>] = []
    var entries = [UInt64](repeating: 0, count: min(range.count / kernelPageSize, 65536))
    var address = range.lowerBound
    while address < range.upperBound {
      let pages = min(entries.count, Int(range.upperBound - address) / kernelPageSize)
      let position = off_t(address / UInt(kernelPageSize) * 8)
      guard pages > 0, pread(file.descriptor, &entries, pages * 8, position) == pages * 8 else {
        return [range]
      }
      for page in 0..<pages
      where entries[page] & Self.presentOrSwapped != 0 && entries[page] & unwanted == 0 {
        let start = address.offset(by: page * kernelPageSize)
        let first = parts.last?.upperBound == start ? parts.removeLast().lowerBound : start
        parts.append(first..<start.offset(by: kernelPageSize))
      }
      address = address.offset(by: pages * kernelPageSize)
    }
    return parts
  }
}
