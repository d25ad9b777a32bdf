import MortalXML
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

  @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
  @Test func decodingWithoutRepairAgreesWithValidating() {
    let edges: [UInt8] = [0, 0x80, 0x90, 0xbb, 0xbd, 0xbf, 0xc0, 0xc2, 0xed, 0xef, 0xf0, 0xf4]
    var texts: [[UInt8]] = [[]]
    for _ in 0..<4 { texts = [[]] + texts.flatMap { text in edges.map { text + [$0] } } }
    let disagreements = texts.filter {
      $0.withUnsafeBufferPointer(String.init(decodingWithoutRepair:))
        != String(validating: $0, as: UTF8.self)
    }
    #expect(disagreements.isEmpty)
  }
}
