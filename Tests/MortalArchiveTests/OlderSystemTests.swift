import Testing

@testable import MortalArchive

/// What stands in for the parts of the standard library that macOS 13 and iOS 16 lack.
@Suite struct OlderSystemTests {
  @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
  @Test func mantissasAgreeWithUInt128() {
    let powers = (0..<128).map { UInt128(1) << $0 }
    for number in powers + powers.map({ $0 - 1 }) + powers.map({ .max / $0 / 7 }) + [.max] {
      let bytes = withUnsafeBytes(of: number.littleEndian, Array.init)
      #expect(Mantissa.bytes(of: String(number)) == bytes)
      #expect(Mantissa.digits(of: bytes) == String(number))
    }
  }
}
