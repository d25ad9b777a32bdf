/// Splits Objective-C into tokens, and drops comments and preprocessor lines.
///
/// No macro is expanded. Both sides of an `#if` are read, unless its condition is `0` or asks for
/// automatic reference counting, which is taken to be on.
struct ObjectiveCLexer {
  struct Token {
    enum Kind { case word, string, symbol }

    let kind: Kind
    /// A word keeps its `@`, and a string loses its quotes.
    let text: String
    let offset: Int
    /// Whether it is in the first column.
    let beginsLine: Bool
  }

  /// What is known about the current side of an `#if`.
  private enum Side {
    case unknown
    /// It is compiled, so the later sides are not.
    case taken
    /// It is not compiled, and a later side may be.
    case skipped
    /// Neither it nor any later side is compiled.
    case dead
  }

  private let source: [UInt8]
  private var offset = 0
  /// The open `#if`s, the innermost last.
  private var sides: [Side] = []

  private var isSkipping: Bool { sides.last == .skipped || sides.last == .dead }

  static func tokens(of source: [UInt8]) -> [Token] {
    var lexer = ObjectiveCLexer(source: source)
    var tokens: [Token] = []
    while lexer.offset < source.count {
      if let token = lexer.next(), !lexer.isSkipping { tokens.append(token) }
    }
    return tokens
  }

  /// Consumes at least one byte. Returns `nil` if what it consumed is no token.
  private mutating func next() -> Token? {
    let start = offset
    offset += 1
    switch Unicode.Scalar(source[start]) {
    case " ", "\n":
      return nil
    case "#":
      skipLine()
      readDirective(token(.symbol, from: start + 1).text)
      return nil
    case "/" where isAt("/"):
      skipLine()
      return nil
    case "/" where isAt("*"):
      skipBlockComment()
      return nil
    case "\"", "'":
      return string(closedBy: source[start])
    case "@" where isAt("\""):
      return nil
    case "@", "_", "$", "a"..."z", "A"..."Z", "0"..."9":
      while offset < source.count, Self.continuesWord(source[offset]) { offset += 1 }
      return token(.word, from: start)
    case "-" where isAt(">"), "+" where isAt("+"), "-" where isAt("-"), "&" where isAt("&"),
      "|" where isAt("|"):
      offset += 1
      return token(.symbol, from: start)
    case "=", "!", "<", ">", "+", "-", "/", "%", "&", "|":
      if isAt("=") { offset += 1 }
      return token(.symbol, from: start)
    case "!"..."~":
      return token(.symbol, from: start)
    default:
      return nil
    }
  }

  private func token(_ kind: Token.Kind, from start: Int) -> Token {
    let bytes = source[start..<min(offset, source.count)]
    let previous = start == 0 ? "\n" : Unicode.Scalar(source[start - 1])
    let beginsLine = previous == "\n" || previous == "\r"
    return Token(
      kind: kind, text: String(decoding: bytes, as: UTF8.self), offset: start,
      beginsLine: beginsLine)
  }

  private func isAt(_ character: Unicode.Scalar, ahead: Int = 0) -> Bool {
    offset + ahead < source.count && source[offset + ahead] == UInt8(ascii: character)
  }

  private var isAtLineEnd: Bool { isAt("\n") || isAt("\r") }

  /// A string that is not closed ends with its line.
  private mutating func string(closedBy quote: UInt8) -> Token {
    let start = offset
    while offset < source.count, source[offset] != quote, !isAtLineEnd { skipCharacter() }
    let string = token(.string, from: start)
    offset += 1
    return string
  }

  private mutating func skipBlockComment() {
    offset += 1
    while offset < source.count, !(isAt("*") && isAt("/", ahead: 1)) { offset += 1 }
    offset += 2
  }

  private mutating func skipLine() {
    while offset < source.count, !isAtLineEnd { skipCharacter() }
  }

  /// A backslash takes the next character with it. That may be a line's end, which may be CRLF.
  private mutating func skipCharacter() {
    guard isAt("\\") else {
      offset += 1
      return
    }
    offset += isAt("\r", ahead: 1) && isAt("\n", ahead: 2) ? 3 : 2
  }

  private static func continuesWord(_ byte: UInt8) -> Bool {
    switch Unicode.Scalar(byte) {
    case "_", "$", "a"..."z", "A"..."Z", "0"..."9": true
    default: byte >= 0x80
    }
  }

  // MARK: Conditional compilation

  /// - Parameter line: What follows the `#`.
  private mutating func readDirective(_ line: String) {
    let text = line.drop(while: \.isWhitespace)
    let keyword = text.prefix(while: \.isLetter)
    let condition = text.dropFirst(keyword.count)
    switch keyword {
    case "if", "ifdef", "ifndef":
      sides.append(isSkipping ? .dead : Self.side(for: condition))
    case "elif", "else":
      guard let earlier = sides.popLast() else { return }
      sides.append(earlier == .taken || earlier == .dead ? .dead : Self.side(for: condition))
    case "endif":
      _ = sides.popLast()
    default:
      break
    }
  }

  private static func side(for condition: Substring) -> Side {
    let code = condition.prefix { $0 != "/" }.filter { !$0.isWhitespace }
    switch code {
    case "0", "!__has_feature(objc_arc)", "!__has_feature(objc_arc_weak)": return .skipped
    case "__has_feature(objc_arc)", "__has_feature(objc_arc_weak)": return .taken
    default: return .unknown
    }
  }
}
