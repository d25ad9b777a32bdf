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
    var (lexer, tokens) = (ObjectiveCLexer(source: source), [Token]())
    while lexer.offset < source.count {
      if let token = lexer.next() { tokens.append(token) }
    }
    return tokens
  }

  private mutating func next() -> Token? {
    let start = offset
    offset += 1
    switch Unicode.Scalar(source[start]) {
    case "/" where isAt("/"), "#": skipLine()
    case "/" where isAt("*"):
      offset += 1
      while offset < source.count, !(isAt("*") && isAt("/", ahead: 1)) { offset += 1 }
      offset += 2
    case "\"", "'":
      while offset < source.count, source[offset] != source[start], !isAt("\n") {
        offset += isAt("\\") ? 2 : 1
      }
      defer { offset += 1 }
      return token(.string, from: start + 1)
    case "@" where isAt("\""): break
    case "@", "_", "a"..."z", "A"..."Z", "0"..."9":
      while offset < source.count, Self.continuesWord(source[offset]) { offset += 1 }
      return token(.word, from: start)
    case "!"..."~": return token(.symbol, from: start)
    default: break
    }
    return nil
  }

  private func token(_ kind: Token.Kind, from start: Int) -> Token {
    let bytes = source[start..<min(offset, source.count)]
    return Token(kind: kind, text: String(decoding: bytes, as: UTF8.self), offset: start)
  }

  private func isAt(_ character: Unicode.Scalar, ahead: Int = 0) -> Bool {
    offset + ahead < source.count && source[offset + ahead] == UInt8(ascii: character)
  }

  private mutating func skipLine() {
    while offset < source.count, !isAt("\n"), !isAt("\r") {
      offset += !isAt("\\") ? 1 : isAt("\r", ahead: 1) ? 3 : 2
    }
  }

  private static func continuesWord(_ byte: UInt8) -> Bool {
    switch Unicode.Scalar(byte) {
    case "_", "$", "a"..."z", "A"..."Z", "0"..."9": true
    default: byte >= 0x80
    }
  }
}
