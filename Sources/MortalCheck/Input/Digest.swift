/// A 128-bit hash that tells changed or damaged bytes apart. It is not secure.
///
/// A warm check hashes every source file and every cache entry, so this takes eight bytes at a
/// time, where `FNV1a` takes one.
struct Digest: Equatable, BitwiseCopyable, Sendable, CustomStringConvertible {
  // Any starting values will do. The multipliers must be odd, and are those of MurmurHash3's
  // 64-bit finaliser.
  private static let lowMultiplier: UInt64 = 0xff51_afd7_ed55_8ccd
  private static let highMultiplier: UInt64 = 0xc4ce_b9fe_1a85_ec53

  private var low: UInt64 = 0x9e37_79b9_7f4a_7c15
  private var high: UInt64 = 0xd6e8_feb8_6659_fd93

  init(of bytes: ArraySlice<UInt8>) {
    let wordSize = MemoryLayout<UInt64>.size
    bytes.withUnsafeBytes { buffer in
      var offset = 0
      while offset + wordSize <= buffer.count {
        mix(buffer.loadUnaligned(fromByteOffset: offset, as: UInt64.self))
        offset += wordSize
      }
      let lastBytes = buffer[offset...].reduce(0) { $0 << 8 | UInt64($1) }
      mix(lastBytes)
      mix(UInt64(buffer.count))
    }
  }

  /// Each step can be undone, so a change to a single word always changes the digest.
  private mutating func mix(_ word: UInt64) {
    low = (low ^ word) &* Self.lowMultiplier
    low ^= low >> 29
    high = (high &+ word) &* Self.highMultiplier
    high ^= high >> 35
  }

  var description: String { String(low, radix: 16) + "-" + String(high, radix: 16) }
}
