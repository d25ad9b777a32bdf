/// The 64-bit FNV-1a hash, which unlike `Hasher` is the same in every process.
@usableFromInline
package struct FNV1a {
  @usableFromInline package var value: UInt64 = 0xcbf2_9ce4_8422_2325

  @inlinable package init() {}

  /// Mixes in one unit, which is usually a byte.
  @inlinable package mutating func combine(_ unit: UInt64) {
    value = (value ^ unit) &* 0x100_0000_01b3
  }

  @inlinable package mutating func combine(bytes: some Sequence<UInt8>) {
    for byte in bytes { combine(UInt64(byte)) }
  }
}
