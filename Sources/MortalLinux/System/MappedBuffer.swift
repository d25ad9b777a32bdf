import MortalSystem

/// Memory mapped into this process, and unmapped on release.
///
/// Sharing it is safe: it is filled before anything reads it, and writers keep to separate parts.
final class MappedBuffer: @unchecked Sendable {
  let bytes: UnsafeMutableRawBufferPointer

  /// Reserves zeroed memory, which costs nothing until it is written.
  convenience init(count: Int) throws(SystemError) {
    try self.init(
      count: max(count, 1), access: PROT_READ | PROT_WRITE, flags: MAP_ANON | MAP_NORESERVE,
      descriptor: -1)
  }

  /// Maps a regular file for reading.
  convenience init(file: File) throws(SystemError) {
    try self.init(
      count: file.regularSize ?? 0, access: PROT_READ, flags: 0, descriptor: file.descriptor)
  }

  private init(count: Int, access: Int32, flags: Int32, descriptor: Int32) throws(SystemError) {
    let start = mmap(nil, count, access, MAP_PRIVATE | flags, descriptor, 0)
    guard Int(bitPattern: start) != -1 else { throw .last }
    bytes = UnsafeMutableRawBufferPointer(start: start, count: count)
  }

  deinit { munmap(bytes.baseAddress, bytes.count) }
}
