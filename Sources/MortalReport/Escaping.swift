extension Unicode.Scalar {
  /// Whether it moves, hides or reorders text instead of being seen.
  fileprivate var isCommand: Bool {
    [.control, .lineSeparator, .paragraphSeparator].contains(properties.generalCategory)
      || properties.isBidiControl
  }
}

extension String {
  /// The text with its control characters spelled out, so that it cannot command a terminal.
  package var asPlainText: String {
    escaping("") { "\\u{\(String($0.value, radix: 16))}" }
  }

  /// The text in quotes, with the same value in JSON. It is safe in a terminal and in a `<script>`.
  package var asJSONString: String {
    let escaped = escaping("\"\\<") {
      $0 == "\"" || $0 == "\\" ? "\\\($0)" : "\\u" + UInt64($0.value).hexadecimal(digits: 4)
    }
    return "\"\(escaped)\""
  }

  /// Spells each control character, and each of some ASCII characters, in another way.
  package func escaping(_ special: String, as spelling: (Unicode.Scalar) -> String) -> String {
    let special = Array(special.utf8)
    if utf8.allSatisfy({ $0 >= 0x20 && $0 < 0x7f && !special.contains($0) }) { return self }
    var escaped = ""
    for scalar in unicodeScalars {
      if scalar.isASCII && special.contains(UInt8(scalar.value)) || scalar.isCommand {
        escaped += spelling(scalar)
      } else {
        escaped.unicodeScalars.append(scalar)
      }
    }
    return escaped
  }
}

extension UInt64 {
  func hexadecimal(digits count: Int) -> String {
    let digits = String(self, radix: 16)
    return String(repeating: "0", count: Swift.max(0, count - digits.count)) + digits
  }
}
