/// Identifies a finding across runs, builds and machines.
///
/// It is the 64-bit FNV-1a hash of some names, each followed by a zero byte. People store
/// fingerprints, so this must never change.
package struct Fingerprint: Hashable, Comparable, Sendable, CustomStringConvertible {
  private let value: UInt64

  init(_ names: [String]) {
    value = names.flatMap { $0.utf8 + [0] }.reduce(0xcbf2_9ce4_8422_2325) {
      ($0 ^ UInt64($1)) &* 0x100_0000_01b3
    }
  }

  /// Reads what `description` wrote.
  init?(digits: String) {
    guard digits.utf8.count == 16, digits.allSatisfy(\.isHexDigit),
      let value = UInt64(digits, radix: 16)
    else { return nil }
    self.value = value
  }

  /// Sixteen hexadecimal digits.
  package var description: String { value.hexadecimal(digits: 16) }

  package static func < (left: Self, right: Self) -> Bool { left.value < right.value }
}
