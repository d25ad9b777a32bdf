/// Reads the numbers and identifiers of a mangled name.
struct NameScanner {
  typealias Malformed = MangledNameParser.Malformed

  private(set) var position = 0

  private let bytes: [UInt8]
  /// The words of earlier identifiers, which later ones may refer to by letter.
  private var words: [ArraySlice<UInt8>] = []

  init(_ bytes: [UInt8]) { self.bytes = bytes }

  var isAtEnd: Bool { position >= bytes.count }
  var isAtDigit: Bool { ("0"..."9").contains(current) }
  var current: Unicode.Scalar { Unicode.Scalar(isAtEnd ? 0 : bytes[position]) }

  mutating func next() throws(Malformed) -> Unicode.Scalar {
    guard !isAtEnd else { throw Malformed() }
    defer { position += 1 }
    return current
  }

  /// Passes the next character if it is one of `characters`, and returns whether it did.
  @discardableResult
  mutating func skip(_ characters: String) -> Bool {
    guard !isAtEnd, characters.utf8.contains(bytes[position]) else { return false }
    position += 1
    return true
  }

  mutating func natural() throws(Malformed) -> Int? {
    guard isAtDigit else { return nil }
    var value = 0
    while isAtDigit {
      value = value * 10 + Int(try next().value) - Int(UInt8(ascii: "0"))
      guard value < 1 << 40 else { throw Malformed() }
    }
    return value
  }

  /// A number from zero, which is written `_`, `0_`, `1_` and so on.
  @discardableResult
  mutating func index() throws(Malformed) -> Int {
    let value = try natural().map { $0 + 1 } ?? 0
    guard skip("_") else { throw Malformed() }
    return value
  }

  /// The depth and index of a generic parameter.
  @discardableResult
  mutating func parameter() throws(Malformed) -> TypeRef.Form {
    if skip("zs") { return .parameter(depth: 0, index: 0) }
    if skip("d") { return .parameter(depth: try index() + 1, index: try index()) }
    return .parameter(depth: 0, index: try index() + 1)
  }

  /// The four bytes of a relative pointer.
  mutating func offset() throws(Malformed) -> Int {
    Int(try take(4).withUnsafeBytes { $0.loadUnaligned(as: Int32.self) })
  }

  /// A length, and then that many bytes.
  @discardableResult
  mutating func countedBytes() throws(Malformed) -> ArraySlice<UInt8> {
    guard let count = try natural(), count > 0 else { throw Malformed() }
    return try take(count)
  }

  /// An identifier. One that is not ASCII is left in its encoded form.
  mutating func identifier() throws(Malformed) -> String {
    var hasMoreWords = skip("0")
    if hasMoreWords, skip("0") {
      guard let count = try natural() else { throw Malformed() }
      skip("_")
      return String(decoding: try take(count), as: UTF8.self)
    }
    var text: [UInt8] = []
    repeat {
      while hasMoreWords, current.properties.isAlphabetic, current.isASCII {
        let letter = try next()
        hasMoreWords = letter >= "a"
        guard let index = letter.positionInAlphabet, index < words.count, text.count < 4096 else {
          throw Malformed()
        }
        text += words[index]
      }
      if skip("0") { break }
      let literal = try countedBytes()
      text += literal
      rememberWords(of: literal)
    } while hasMoreWords
    return String(decoding: text, as: UTF8.self)
  }

  private mutating func take(_ count: Int) throws(Malformed) -> ArraySlice<UInt8> {
    guard count <= bytes.count - position else { throw Malformed() }
    position += count
    return bytes[position - count..<position]
  }

  /// A word ends at an underscore, or before a capital that does not follow another.
  private mutating func rememberWords(of literal: ArraySlice<UInt8>) {
    func isCapital(_ index: Int) -> Bool { ("A"..."Z").contains(Unicode.Scalar(literal[index])) }
    func isDigit(_ index: Int) -> Bool { ("0"..."9").contains(Unicode.Scalar(literal[index])) }
    let underscore = UInt8(ascii: "_")
    var start: Int?
    for index in literal.startIndex...literal.endIndex {
      let isBreak = index == literal.endIndex || literal[index] == underscore
      if let first = start, isBreak || isCapital(index) && !isCapital(index - 1) {
        if index - first >= 2, words.count < 26 { words.append(literal[first..<index]) }
        start = nil
      }
      if start == nil, !isBreak, !isDigit(index) { start = index }
    }
  }
}

extension Unicode.Scalar {
  /// From 0 for `a` or `A`; `nil` for anything but an ASCII letter.
  var positionInAlphabet: Int? {
    switch self {
    case "a"..."z": Int(value) - Int(UInt8(ascii: "a"))
    case "A"..."Z": Int(value) - Int(UInt8(ascii: "A"))
    default: nil
    }
  }
}
