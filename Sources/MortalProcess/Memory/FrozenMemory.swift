import MortalSystem

/// Another process's memory as it was at one moment. Every read is checked.
///
/// Sharing it is safe: the bytes never change, and it keeps alive the buffers that hold them.
@usableFromInline
package final class FrozenMemory: @unchecked Sendable {
  /// A run of addresses, and where its bytes are in this process.
  struct Region {
    var start: Address
    var bytes: UnsafeRawBufferPointer

    var range: Range<Address> { start..<start.offset(by: bytes.count) }
  }

  private let regions: [Region]
  private let buffers: [MappedBuffer]

  init(regions: [Region], buffers: [MappedBuffer]) {
    self.regions = regions.sorted { $0.start < $1.start }
    self.buffers = buffers
  }

  /// Creates memory with the given contents at each address.
  package convenience init(contents: [Address: [UInt8]]) throws(SystemError) {
    var (regions, buffers) = ([Region](), [MappedBuffer]())
    for (start, bytes) in contents {
      let buffer = try MappedBuffer(count: bytes.count)
      buffer.bytes.copyBytes(from: bytes)
      buffers.append(buffer)
      regions.append(Region(start: start, bytes: .init(rebasing: buffer.bytes[..<bytes.count])))
    }
    self.init(regions: regions, buffers: buffers)
  }

  /// The bytes from `address` to the end of its region. They live as long as this object.
  package func bytes(from address: Address) -> UnsafeRawBufferPointer? {
    let position = regions.firstIndex(past: { $0.start > address })
    guard position > 0 else { return nil }
    let region = regions[position - 1]
    let offset = address - region.start
    guard offset < UInt(region.bytes.count) else { return nil }
    return UnsafeRawBufferPointer(rebasing: region.bytes[Int(offset)...])
  }

  func regionStart(containing address: Address) -> Address? {
    regions[..<regions.firstIndex(past: { $0.start > address })].last
      .flatMap { $0.range.contains(address) ? $0.start : nil }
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

  package func word(at address: Address) -> UInt? { load(UInt.self, at: address) }

  /// The text before the next zero byte, if that comes within `limit` bytes.
  package func string(at address: Address, limit: Int = 1024) -> String? {
    guard let bytes = bytes(from: address), let end = bytes.prefix(limit).firstIndex(of: 0) else {
      return nil
    }
    return String(decoding: bytes[..<end], as: UTF8.self)
  }
}

extension UnsafeRawBufferPointer {
  /// The value at `offset`, or `nil` if it does not lie wholly inside the buffer.
  @inlinable
  package func value<Value: BitwiseCopyable>(_ type: Value.Type, at offset: Int) -> Value? {
    guard offset >= 0, offset <= count - MemoryLayout<Value>.size else { return nil }
    return loadUnaligned(fromByteOffset: offset, as: type)
  }

  /// The word at `offset`, or zero, which points at nothing, if it lies outside the buffer.
  @inlinable package func word(at offset: Int) -> UInt { value(UInt.self, at: offset) ?? 0 }
}
