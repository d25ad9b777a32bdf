/// Identifies a finding across runs, builds and machines.
///
/// It is the 64-bit FNV-1a hash of some names, each followed by a zero byte. People store
/// fingerprints, so this must never change.
package struct Fingerprint: Hashable, Sendable, CustomStringConvertible {
  private let value: UInt64

  init(_ names: [String]) {
    value = names.flatMap { $0.utf8 + [0] }.reduce(0xcbf2_9ce4_8422_2325) {
      ($0 ^ UInt64($1)) &* 0x100_0000_01b3
    }
  }

  /// Sixteen hexadecimal digits.
  package var description: String {
    let digits = String(value, radix: 16)
    return String(repeating: "0", count: 16 - digits.count) + digits
  }
}
