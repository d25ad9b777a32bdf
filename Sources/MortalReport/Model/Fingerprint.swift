import MortalSystem

/// Identifies a finding across runs, builds and machines.
///
/// It is the 64-bit FNV-1a hash of some names, each followed by a zero byte. People store
/// fingerprints, so this must never change.
package struct Fingerprint: Hashable, Comparable, Sendable, CustomStringConvertible {
  private let value: UInt64

  init(_ names: [String]) {
    var hash = FNV1a()
    for name in names {
      hash.combine(bytes: name.utf8)
      hash.combine(0)
    }
    value = hash.value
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
