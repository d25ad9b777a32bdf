/// A position in the tokens of an Objective-C file.
///
/// Brackets are paired beforehand, and the reader of a group cannot see past the group's end. So
/// code that is not understood, such as C++ or a macro's arguments, never derails what follows it.
final class TokenCursor {
  typealias Token = ObjectiveCLexer.Token

  private static let closers = ["(": ")", "[": "]", "{": "}"]

  /// The index of the current token. Setting it back undoes a reading that did not fit.
  var index = 0

  private let tokens: [Token]
  private let builder: FactBuilder
  /// For each opening bracket, the index at which its contents end.
  private let groupEnds: [Int: Int]
  /// Where the innermost open group ends.
  private var limit: Int

  init(_ tokens: [Token], builder: FactBuilder) {
    self.tokens = tokens
    self.builder = builder
    groupEnds = Self.pairBrackets(in: tokens)
    limit = tokens.count
  }

  /// The two sides of an `#if` can each open a brace, so a new method or `@end` ends every group.
  private static func pairBrackets(in tokens: [Token]) -> [Int: Int] {
    var ends: [Int: Int] = [:]
    var open: [Int] = []
    func closeAll(at end: Int) {
      while let start = open.popLast() { ends[start] = end }
    }
    for (index, token) in tokens.enumerated() where token.kind != .string {
      switch token.text {
      case "(", "[", "{":
        open.append(index)
      case ")", "]":
        guard let start = open.last, closers[tokens[start].text] == token.text else { continue }
        ends[open.removeLast()] = index
      case "}":
        while let start = open.popLast() {
          ends[start] = index
          if tokens[start].text == "{" { break }
        }
      case "-", "+":
        let beginsMethod = token.beginsLine && tokens[(index + 1)...].first?.text == "("
        if beginsMethod { closeAll(at: index) }
      case "@end":
        closeAll(at: index)
      default:
        break
      }
    }
    closeAll(at: tokens.count)
    return ends
  }

  // MARK: Looking

  var isAtEnd: Bool { index >= limit }
  var token: Token? { token(ahead: 0) }
  var text: String { text(ahead: 0) }
  var isAtWord: Bool { isWord(ahead: 0) }
  var isAtGroup: Bool { !isAtEnd && groupEnds[index] != nil }

  /// The offset of the current token, or else of the last one.
  var offset: Int { tokens.isEmpty ? 0 : tokens[min(index, tokens.count - 1)].offset }
  var position: Position { builder.position(at: offset) }

  func token(ahead: Int) -> Token? { index + ahead < limit ? tokens[index + ahead] : nil }

  /// The text of a token. It is empty for a string, and past the end.
  func text(ahead: Int) -> String {
    guard let token = token(ahead: ahead), token.kind != .string else { return "" }
    return token.text
  }

  /// Whether a token is an identifier or a keyword of C. A number or `@end` is not.
  func isWord(ahead: Int) -> Bool {
    guard let token = token(ahead: ahead), token.kind == .word, let first = token.text.utf8.first
    else { return false }
    return first != UInt8(ascii: "@") && !(UInt8(ascii: "0")...UInt8(ascii: "9")).contains(first)
  }

  /// The tokens inside the group that begins here.
  var groupContents: ArraySlice<Token> {
    guard !isAtEnd, let end = groupEnds[index] else { return [] }
    return tokens[(index + 1)..<min(end, limit)]
  }

  // MARK: Moving

  func advance() { if !isAtEnd { index += 1 } }

  /// Consumes the current token if it has this text.
  @discardableResult
  func accept(_ wanted: String) -> Bool {
    guard text == wanted else { return false }
    advance()
    return true
  }

  /// Consumes a token, or a whole group if one begins here.
  func skip() {
    if isAtGroup { inGroup(text) {} } else { advance() }
  }

  func skip(until stops: Set<String>) {
    while !isAtEnd, !stops.contains(text) { skip() }
  }

  func skipToEnd() { index = max(index, limit) }

  /// If a group begins here with this bracket, has `read` read its contents, and consumes it all.
  @discardableResult
  func inGroup<Result>(_ bracket: String, _ read: () -> Result) -> Result? {
    guard text == bracket, let end = groupEnds[index] else { return nil }
    let outerLimit = limit
    index += 1
    limit = min(end, limit)
    let result = read()
    index = limit
    limit = outerLimit
    if let closer = Self.closers[bracket] { accept(closer) }
    return result
  }

  /// Repeats `read` up to the end of the group. A token that `read` leaves alone is passed over.
  func forEachItem(_ read: () -> Void) {
    while !isAtEnd {
      let start = index
      read()
      if index == start { advance() }
    }
  }
}
