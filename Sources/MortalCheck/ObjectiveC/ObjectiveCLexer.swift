/// Splits Objective-C into tokens, and drops comments and preprocessor lines.
struct ObjectiveCLexer {
  struct Token {
    enum Kind { case word, string, symbol }

    let kind: Kind
    /// A word keeps its `@`, and a string loses its quotes.
    let text: String
    let offset: Int
  }

  private let source: [UInt8]
  private var offset = 0

  static func tokens(of source: [UInt8]) -> [Token] {
    var lexer = ObjectiveCLexer(source: source)
    var tokens: [Token] = []
    while lexer.offset < source.count {
      if let token = lexer.next() { tokens.append(token) }
    }
    return tokens
  }

  /// Consumes at least one byte. Returns `nil` if what it consumed is no token.
  private mutating func next() -> Token? {
    let start = offset
    offset += 1
    switch Unicode.Scalar(source[start]) {
    case "/" where isAt("/"), "#":
      skipLine()
      return nil
    case "/" where isAt("*"):
      skipBlockComment()
      return nil
    case "\"", "'":
      return string(closedBy: source[start])
    case "@" where isAt("\""):
      return nil
    case "@", "_", "a"..."z", "A"..."Z", "0"..."9":
      while offset < source.count, Self.continuesWord(source[offset]) { offset += 1 }
      return token(.word, from: start)
    case "!"..."~":
      return token(.symbol, from: start)
    default:
      return nil
    }
  }

  private func token(_ kind: Token.Kind, from start: Int) -> Token {
    let bytes = source[start..<min(offset, source.count)]
    return Token(kind: kind, text: String(decoding: bytes, as: UTF8.self), offset: start)
  }

  private func isAt(_ character: Unicode.Scalar, ahead: Int = 0) -> Bool {
    offset + ahead < source.count && source[offset + ahead] == UInt8(ascii: character)
  }

  /// A string that is not closed ends with its line.
  private mutating func string(closedBy quote: UInt8) -> Token {
    let start = offset
    while offset < source.count, source[offset] != quote, !isAt("\n") {
      offset += isAt("\\") ? 2 : 1
    }
    let string = token(.string, from: start)
    offset += 1
    return string
  }

  private mutating func skipBlockComment() {
    offset += 1
    while offset < source.count, !(isAt("*") && isAt("/", ahead: 1)) { offset += 1 }
    offset += 2
  }

  /// A backslash before the line's end, which may be CRLF, continues the line.
  private mutating func skipLine() {
    while offset < source.count, !isAt("\n"), !isAt("\r") {
      if isAt("\\") {
        offset += isAt("\r", ahead: 1) ? 3 : 2
      } else {
        offset += 1
      }
    }
  }

  private static func continuesWord(_ byte: UInt8) -> Bool {
    switch Unicode.Scalar(byte) {
    case "_", "$", "a"..."z", "A"..."Z", "0"..."9": true
    default: byte >= 0x80
    }
  }
}
