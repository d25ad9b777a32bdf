import MortalSystem

/// Another process's memory as it was at one moment. Every read is checked.
///
/// Sharing it is safe: the bytes never change but to be discarded, and it keeps alive the buffers
/// that hold them.
@usableFromInline
package final class FrozenMemory: @unchecked Sendable {
  /// A run of addresses, and where its bytes are in this process.
  package struct Region {
    package var start: Address
    package var bytes: UnsafeRawBufferPointer

    package init(start: Address, bytes: UnsafeRawBufferPointer) {
      self.start = start
      self.bytes = bytes
    }

    package var range: Range<Address> { start..<start.offset(by: bytes.count) }
  }

  /// Set if the bytes are fetched from another process as they are read. It says whether all of
  /// those reads have worked so far.
  package let isStillReadable: (@Sendable () -> Bool)?

  private let regions: [Region]
  private let owners: [AnyObject]

  /// Creates memory from regions whose bytes last as long as the `owners` do.
  package init(
    regions: [Region], owners: [AnyObject], isStillReadable: (@Sendable () -> Bool)? = nil
  ) {
    self.isStillReadable = isStillReadable
    self.regions = regions.sorted { $0.start < $1.start }
    self.owners = owners
  }

  /// The bytes from `address` to the end of its region. They live as long as this object.
  package func bytes(from address: Address) -> UnsafeRawBufferPointer? {
    let position = regions.partitioningIndex(where: { $0.start > address })
    guard position > 0 else { return nil }
    let region = regions[position - 1]
    let offset = address - region.start
    guard offset < UInt(region.bytes.count) else { return nil }
    return region.bytes.slice(Int(bitPattern: offset))
  }

  func region(containing address: Address) -> Range<Address>? {
    let before = regions[..<regions.partitioningIndex(where: { $0.start > address })]
    guard let region = before.last, region.range.contains(address) else { return nil }
    return region.range
  }

  @usableFromInline
  package func bytes(at address: Address, count: Int) -> UnsafeRawBufferPointer? {
    guard let rest = bytes(from: address), count >= 0, count <= rest.count else { return nil }
    return UnsafeRawBufferPointer(start: rest.baseAddress, count: count)
  }

  @inlinable
  package func load<Value: BitwiseCopyable>(_ type: Value.Type, at address: Address) -> Value? {
    bytes(at: address, count: MemoryLayout<Value>.size)?.loadUnaligned(as: type)
  }

  /// Gives the whole pages in a range of the copy back to the kernel. They may then read as zeros.
  package func discard(_ range: Range<Address>) {
    guard let bytes = bytes(at: range.lowerBound, count: range.count) else { return }
    let start = UInt(bitPattern: bytes.baseAddress).roundedUp(to: kernelPageSize)
    let end = UInt(bitPattern: bytes.baseAddress).offset(by: bytes.count).roundedDown(
      to: kernelPageSize)
    if start < end {
      madvise(UnsafeMutableRawPointer(bitPattern: start), Int(end - start), MADV_DONTNEED)
    }
  }

  package func word(at address: Address) -> UInt? { load(UInt.self, at: address) }

  /// The integer of some type that lies `offset` bytes into a record.
  @inlinable package func integer<Value: FixedWidthInteger & BitwiseCopyable>(
    _ type: Value.Type, at record: Address, plus offset: Int = 0
  ) -> Int? {
    load(type, at: record.offset(by: offset)).flatMap { Int(exactly: $0) }
  }

  /// The text before the next zero byte, if that comes within `limit` bytes.
  package func string(at address: Address, limit: Int = 1024) -> String? {
    guard let bytes = bytes(from: address)?.slice(0, limit) else { return nil }
    let text = bytes.beforeZero
    return text.count < bytes.count ? String(decoding: text, as: UTF8.self) : nil
  }
}
