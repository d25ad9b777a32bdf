/// Converts between a `Decimal`'s digits and its 16 bytes, the lowest first.
///
/// `UInt128` would do this, but it needs macOS 15 or iOS 18.
enum Mantissa {
  static func bytes(of digits: String) -> [UInt8] {
    rebase(digits.compactMap(\.wholeNumberValue), from: 10, to: 256, count: 16).map(UInt8.init)
  }

  static func digits(of bytes: [UInt8]) -> String {
    let digits = rebase(bytes.reversed().map(Int.init), from: 256, to: 10, count: 39)
    let significant = digits.reversed().drop { $0 == 0 }
    return significant.isEmpty ? "0" : significant.map(String.init).joined()
  }

  /// Takes the highest digit first, and gives `count` digits with the lowest first.
  private static func rebase(_ digits: [Int], from old: Int, to new: Int, count: Int) -> [Int] {
    var result = [Int](repeating: 0, count: count)
    for var carry in digits {
      for place in result.indices {
        let value = result[place] * old + carry
        result[place] = value % new
        carry = value / new
      }
    }
    return result
  }
}
