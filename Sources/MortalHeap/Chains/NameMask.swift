/// Hides the punctuation in raw identifiers and operators, so that a parser takes each for one word.
enum NameMask {
  /// ASCII is moved here, into the private use area.
  private static let base: UInt32 = 0xf700

  static func hiding(_ text: String) -> String {
    var scalars = Array(text.unicodeScalars)
    var isRaw = false
    for index in scalars.indices {
      if scalars[index] == "`" { isRaw.toggle() } else if isRaw { hide(&scalars[index]) }
    }
    for fixity in [" infix", " prefix", " postfix"] {
      while let mark = scalars.firstRange(of: Array((fixity + "(").unicodeScalars)) {
        let run = scalars[..<mark.lowerBound].reversed().prefix(
          while: "./=-+!*%<>&|^~?".unicodeScalars.contains)
        // The first dot is the one that follows the scope.
        for index in (mark.lowerBound - run.count..<mark.lowerBound).dropFirst() {
          hide(&scalars[index])
        }
        scalars.removeSubrange(mark.dropLast())
      }
    }
    return String(String.UnicodeScalarView(scalars))
  }

  static func showing(_ text: String) -> String {
    let scalars = text.unicodeScalars.map {
      (base..<base + 128).contains($0.value) ? Unicode.Scalar($0.value - base) ?? $0 : $0
    }
    return String(String.UnicodeScalarView(scalars))
  }

  private static func hide(_ scalar: inout Unicode.Scalar) {
    if scalar.isASCII { scalar = Unicode.Scalar(base + scalar.value) ?? scalar }
  }
}
