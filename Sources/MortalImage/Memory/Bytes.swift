import MortalSystem

/// Checked reads of bytes that may be anything.
extension UnsafeRawBufferPointer {
  @inlinable package static var empty: UnsafeRawBufferPointer { .init(start: nil, count: 0) }

  /// The value at `offset`, or `nil` if it does not lie wholly inside the buffer.
  @inlinable
  package func value<Value: BitwiseCopyable>(_ type: Value.Type, at offset: Int) -> Value? {
    guard offset >= 0, offset <= count - MemoryLayout<Value>.size else { return nil }
    return loadUnaligned(fromByteOffset: offset, as: type)
  }

  /// The word at `offset`, or zero, which points at nothing, if it lies outside the buffer.
  @inlinable package func word(at offset: Int) -> UInt { value(UInt.self, at: offset) ?? 0 }

  /// Up to `length` bytes from `offset`: as many of them as there are.
  @inlinable package func slice(_ offset: Int, _ length: Int = .max) -> UnsafeRawBufferPointer {
    guard let baseAddress, offset >= 0, offset < count, length > 0 else { return .empty }
    return UnsafeRawBufferPointer(
      start: baseAddress + offset, count: Swift.min(length, count - offset))
  }

  /// The text from `offset` to the next zero byte.
  package func string(at offset: Int) -> String {
    String(decoding: slice(offset).beforeZero, as: UTF8.self)
  }

  /// The bytes before the first zero, or all of them.
  package var beforeZero: UnsafeRawBufferPointer {
    guard let baseAddress else { return self }
    let length = strnlen(baseAddress.assumingMemoryBound(to: CChar.self), count)
    return UnsafeRawBufferPointer(start: baseAddress, count: length)
  }
}
