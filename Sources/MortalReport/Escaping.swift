extension Unicode.Scalar {
  /// Whether it moves, hides or reorders text instead of being seen.
  fileprivate var isCommand: Bool {
    if isASCII { return value < 0x20 || value == 0x7f }
    return [.control, .lineSeparator, .paragraphSeparator].contains(properties.generalCategory)
      || properties.isBidiControl
  }

  /// Every character that is escaped lies in the first plane, so four digits do.
  var asJSONEscape: String { "\\u" + UInt64(value).hexadecimal(digits: 4) }
}

extension String {
  /// The text with its control characters spelled out, so that it cannot command a terminal.
  package var asPlainText: String {
    escaping("") { "\\u{\(String($0.value, radix: 16))}" }
  }

  /// The text in quotes, with the same value in JSON. It is safe in a terminal.
  package var asJSONString: String {
    let escaped = escaping("\"\\") {
      $0 == "\"" || $0 == "\\" ? "\\\($0)" : $0.asJSONEscape
    }
    return "\"\(escaped)\""
  }

  /// Spells each control character, and each of some ASCII characters, in another way.
  func escaping(_ special: String, as spelling: (Unicode.Scalar) -> String) -> String {
    // A bit for each ASCII character, since whole documents pass through here.
    var specials = SIMD2<UInt64>.zero
    for byte in special.utf8 { specials[Int(byte / 64)] |= 1 << (byte % 64) }
    func isSpecial(_ code: UInt32) -> Bool { specials[Int(code / 64)] >> (code % 64) & 1 == 1 }
    var (escaped, start) = ("", startIndex)
    for (index, scalar) in zip(unicodeScalars.indices, unicodeScalars)
    where scalar.isCommand || scalar.isASCII && isSpecial(scalar.value) {
      escaped += Substring(unicodeScalars[start..<index])
      escaped += spelling(scalar)
      start = unicodeScalars.index(after: index)
    }
    if start == startIndex { return self }
    escaped += Substring(unicodeScalars[start...])
    return escaped
  }
}

extension UInt64 {
  func hexadecimal(digits count: Int) -> String {
    let digits = String(self, radix: 16)
    return String(repeating: "0", count: Swift.max(0, count - digits.count)) + digits
  }
}
