import MortalReport

/// The lines of an outline, made safe for a terminal.
struct IndentedText {
  /// Deeper lines are not indented further, or a long chain would take quadratic space.
  private static let deepestIndent = 40

  private var text = ""

  var bytes: [UInt8] { Array(text.utf8) }

  mutating func write(_ line: String, depth: Int = 0) {
    text += String(repeating: "  ", count: min(depth, Self.deepestIndent))
    if depth > Self.deepestIndent { text += "(depth \(depth)) " }
    text += line.asPlainText + "\n"
  }
}
