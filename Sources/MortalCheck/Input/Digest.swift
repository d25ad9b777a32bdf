/// A 128-bit hash of some bytes, which tells changed or damaged ones apart. It is not secure.
struct Digest: Equatable, BitwiseCopyable, CustomStringConvertible {
  private var low: UInt64 = 0x9e37_79b9_7f4a_7c15
  private var high: UInt64 = 0xd6e8_feb8_6659_fd93

  init(of bytes: ArraySlice<UInt8>) {
    bytes.withUnsafeBytes { buffer in
      var offset = 0
      while offset + 8 <= buffer.count {
        mix(buffer.loadUnaligned(fromByteOffset: offset, as: UInt64.self))
        offset += 8
      }
      mix(buffer[offset...].reduce(0) { $0 << 8 | UInt64($1) })
      mix(UInt64(buffer.count))
    }
  }

  /// Each half changes one-to-one with the word, so no change to a single word is ever missed.
  private mutating func mix(_ word: UInt64) {
    low = (low ^ word) &* 0xff51_afd7_ed55_8ccd
    low ^= low >> 29
    high = (high &+ word) &* 0xc4ce_b9fe_1a85_ec53
    high ^= high >> 35
  }

  var description: String { String(low, radix: 16) + "-" + String(high, radix: 16) }
}
