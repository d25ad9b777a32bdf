/// Turns away text that could overflow the parser's stack.
///
/// The parser limits how deeply brackets nest, but it also recurses on generic arguments, `else if`,
/// and runs such as `try try …`. This bounds those by counting, far above what people write.
enum NestingGuard {
  /// How many words may follow each other with no comma or line break, outside `<…>`.
  private static let runLimit = 5000
  /// How many times `else` may occur in a file.
  private static let elseLimit = 50_000

  /// The offset at which the text becomes too deep, if it does.
  static func excess(in source: [UInt8]) -> Int? {
    var (run, angles, elses, isInString, previous) = (0, 0, 0, false, UInt8(0))
    for (offset, byte) in source.enumerated() {
      defer { previous = byte }
      switch Unicode.Scalar(byte) {
      case "\n", "\r":
        isInString = false
        if angles == 0 { run = 0 }
      case "\"" where previous != UInt8(ascii: "\\"): isInString.toggle()
      case _ where isInString: continue
      case ",": if angles == 0 { run = 0 }
      case ";", "{", "}", "=": angles = 0
      case "<": if isLetter(previous) { angles += 1 }
      case ">": angles = max(angles - 1, 0)
      case _ where isLetter(byte) && !isLetter(previous):
        run += 1
        if byte == UInt8(ascii: "e"), source[offset...].starts(with: "else".utf8) { elses += 1 }
        if run > runLimit || elses > elseLimit { return offset }
      default: continue
      }
    }
    return nil
  }

  private static func isLetter(_ byte: UInt8) -> Bool {
    switch Unicode.Scalar(byte) {
    case "a"..."z", "A"..."Z", "0"..."9", "_": true
    default: byte >= 0x80
    }
  }
}
