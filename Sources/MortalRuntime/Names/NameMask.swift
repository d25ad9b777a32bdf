import MortalSystem

/// Hides the punctuation inside raw identifiers and operators from ``FunctionName``.
///
/// That splits a name at spaces, dots and brackets. In `App.Size.< infix(App.Size, App.Size)` it
/// would take `<` for the start of generic arguments, so `<` is hidden until the name is split.
enum NameMask {
  /// A hidden character is stored as this code point, of the private use area, plus its ASCII
  /// value.
  private static let base: UInt32 = 0xf700

  /// Also drops the word `infix`, `prefix` or `postfix` after an operator, for good.
  static func hiding(_ text: String) -> String {
    guard strchr(text, Int32(UInt8(ascii: "`"))) != nil || strstr(text, "fix(") != nil else {
      return text
    }
    var scalars = Array(text.unicodeScalars)
    var isRaw = false
    for index in scalars.indices {
      if scalars[index] == "`" { isRaw.toggle() } else if isRaw { hide(&scalars[index]) }
    }
    for fixity in [" infix", " prefix", " postfix"] {
      while let mark = scalars.firstRange(of: Array((fixity + "(").unicodeScalars)) {
        let run = scalars[..<mark.lowerBound].reversed().prefix(
          while: "./=-+!*%<>&|^~?".unicodeScalars.contains)
        // In `Size.< infix(`, the first dot is a separator, and no part of the operator.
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
