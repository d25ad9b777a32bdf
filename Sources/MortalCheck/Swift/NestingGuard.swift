/// Refuses text that could overflow the parser's stack.
///
/// The parser limits how deeply brackets nest. It also recurses, with no limit, on generic
/// arguments, on `else if`, and on prefixes such as `try try …`. Counting words bounds all three,
/// far above what people write.
enum NestingGuard {
  /// How many words may follow each other with no comma or line break outside `<…>`.
  private static let wordLimit = 5000
  /// How many times `else` may occur in a file.
  private static let elseLimit = 50_000

  /// The offset at which the text passes a limit, if it does.
  static func excess(in source: [UInt8]) -> Int? {
    var wordCount = 0
    var elseCount = 0
    var openAngles = 0
    var isInString = false
    var previous: UInt8 = 0
    for (offset, byte) in source.enumerated() {
      defer { previous = byte }
      switch Unicode.Scalar(byte) {
      case "\n", "\r":
        isInString = false
        if openAngles == 0 { wordCount = 0 }
      case "\"" where previous != UInt8(ascii: "\\"):
        isInString.toggle()
      case _ where isInString:
        continue
      case ",":
        if openAngles == 0 { wordCount = 0 }
      case ";", "{", "}", "=":
        openAngles = 0
      case "<":
        if isPartOfWord(previous) { openAngles += 1 }
      case ">":
        openAngles = max(openAngles - 1, 0)
      case _ where isPartOfWord(byte) && !isPartOfWord(previous):
        wordCount += 1
        if byte == UInt8(ascii: "e"), source[offset...].starts(with: "else".utf8) { elseCount += 1 }
        if wordCount > wordLimit || elseCount > elseLimit { return offset }
      default:
        continue
      }
    }
    return nil
  }

  private static func isPartOfWord(_ byte: UInt8) -> Bool {
    switch Unicode.Scalar(byte) {
    case "a"..."z", "A"..."Z", "0"..."9", "_": true
    default: byte >= 0x80
    }
  }
}
