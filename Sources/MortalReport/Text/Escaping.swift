extension Unicode.Scalar {
  /// Whether it moves, hides or reorders text instead of being seen.
  fileprivate var isControl: Bool {
    if isASCII { return value < 0x20 || value == 0x7f }
    return [.control, .lineSeparator, .paragraphSeparator].contains(properties.generalCategory)
      || properties.isBidiControl
  }

  /// Every character that is escaped lies below U+10000, so four digits are enough.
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

  /// At most `length` code points, and then an ellipsis.
  func shortened(to length: Int) -> String {
    let start = unicodeScalars.prefix(length)
    return start.endIndex == endIndex ? self : String(start) + "…"
  }

  /// Replaces each control character, and each ASCII character in `special`, with its `spelling`.
  func escaping(_ special: String, as spelling: (Unicode.Scalar) -> String) -> String {
    // Whole documents pass through here, so `special` becomes a table with a bit for each
    // character.
    var specials = SIMD2<UInt64>.zero
    for byte in special.utf8 { specials[Int(byte / 64)] |= 1 << (byte % 64) }
    func isSpecial(_ code: UInt32) -> Bool { specials[Int(code / 64)] >> (code % 64) & 1 == 1 }

    var escaped = ""
    var start = startIndex
    for (index, scalar) in zip(unicodeScalars.indices, unicodeScalars)
    where scalar.isControl || scalar.isASCII && isSpecial(scalar.value) {
      escaped += Substring(unicodeScalars[start..<index])
      escaped += spelling(scalar)
      start = unicodeScalars.index(after: index)
    }
    if start == startIndex { return self }
    escaped += Substring(unicodeScalars[start...])
    return escaped
  }
}
