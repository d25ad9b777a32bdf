/// Reads XML one tag at a time, with no recursion.
///
/// It expands the five predefined entities and character references, and no others, so a document
/// can neither load a file nor multiply its own size. docs/archive-format.md says why Foundation's
/// `XMLParser` is not used.
package struct XMLReader {
  package struct Tag {
    package let name: String
    package let line: Int
    /// Where the name is in the reader's `bytes`.
    fileprivate let spelling: Range<Int>
    /// Positions in the reader's `attributes`.
    fileprivate let attributes: Range<Int>
  }

  package enum Event {
    case start(Tag)
    /// The end of an element, and its text since the tag before.
    case end(text: String)
  }

  /// An event that leaves the text to be asked for, which is cheaper where most text is space.
  package enum Step {
    case start(Tag)
    case end
  }

  private struct Attribute {
    let name: Range<Int>
    /// Positions in `bytes`, or in `expansions` if the value holds references.
    let value: Range<Int>
    let isExpanded: Bool
  }

  package private(set) var line = 1
  /// Whether anything but space came before the last tag, since the one before it.
  package private(set) var passedText = false

  private let bytes: [UInt8]
  private var position = 0
  /// The character data since the last tag.
  private var text: [UInt8] = []

  private var attributes: [Attribute] = []
  private var expansions: [UInt8] = []
  private var open: [Tag] = []
  private var isEmptyElement = false
  private var hasRoot = false

  package init(_ bytes: [UInt8]) throws(XMLError) { self.bytes = try XMLText.normalized(bytes) }

  /// The character data before the last tag, since the one before it.
  package var lastText: String { String(decoding: text, as: UTF8.self) }

  /// The next start or end of an element, or `nil` after the root has ended.
  package mutating func next() throws(XMLError) -> Event? {
    switch try step() {
    case .start(let tag): .start(tag)
    case .end: .end(text: lastText)
    case nil: nil
    }
  }

  package mutating func step() throws(XMLError) -> Step? {
    text.removeAll(keepingCapacity: true)
    passedText = false
    if isEmptyElement {
      isEmptyElement = false
      open.removeLast()
      return .end
    }
    while true {
      if try readText(until: UInt8(ascii: "<")) { passedText = true }
      if passedText, open.isEmpty { throw strayText("outside the root element", above: line) }
      guard position < bytes.count else {
        guard hasRoot, open.isEmpty else { throw endedEarly }
        return nil
      }
      switch byte(at: position + 1) {
      case UInt8(ascii: "/"): return try readEndTag()
      case UInt8(ascii: "?"): try skip(past: "?>")
      case UInt8(ascii: "!"): if try readDeclaration() { passedText = true }
      default: return try readStartTag()
      }
    }
  }

  package func attribute(_ name: StaticString, of tag: Tag) -> String? {
    for index in tag.attributes {
      let range = attributes[index].name
      guard range.count == name.utf8CodeUnitCount, matches(name, at: range.lowerBound) else {
        continue
      }
      let value = attributes[index].value
      return attributes[index].isExpanded
        ? String(decoding: expansions[value], as: UTF8.self) : string(value)
    }
    return nil
  }

  /// Refuses the text before the last tag. It is for a caller whose format has only elements there.
  ///
  /// Such text is well-formed XML. Ignoring it would read both sides of a half-resolved merge.
  ///
  /// - Parameter lastLine: The line on which the text ends.
  package func refuseText(above lastLine: Int) throws(XMLError) {
    if passedText { throw strayText("between elements", above: lastLine) }
  }

  private func strayText(_ place: String, above lastLine: Int) -> XMLError {
    let stray = text.drop { $0 <= .space }
    let firstLine = lastLine - stray.count { $0 == .lineFeed }
    return XMLError(line: max(1, firstLine), "there is text \(place): \(Self.quote(stray))")
  }

  /// The start of some text, up to the end of its first line, for an error's message.
  private static func quote(_ text: ArraySlice<UInt8>) -> String {
    let start = text.prefix(20).prefix { $0 != .lineFeed }
    return "'\(String(decoding: start, as: UTF8.self))'"
  }

  private func error(_ message: String) -> XMLError { XMLError(line: line, message) }

  private var endedEarly: XMLError {
    guard let tag = open.last else { return error("the file ends before any element") }
    return error("the file ends inside <\(tag.name)> of line \(tag.line); it is truncated")
  }

  private mutating func readStartTag() throws(XMLError) -> Step {
    let start = position
    position += 1
    let name = try readName(ofMarkupAt: start)
    guard !hasRoot || !open.isEmpty else { throw error("there is a second root element") }
    let firstLine = line
    let firstAttribute = attributes.count
    while true {
      skipSpace()
      if consume(">") { break }
      if consume("/>") {
        isEmptyElement = true
        break
      }
      attributes.append(try readAttribute())
    }
    let tag = Tag(
      name: string(name), line: firstLine, spelling: name,
      attributes: firstAttribute..<attributes.count)
    if let repeated = repeatedAttribute(of: tag) {
      throw XMLError(line: firstLine, "<\(tag.name)> has the attribute '\(string(repeated))' twice")
    }
    open.append(tag)
    hasRoot = true
    return .start(tag)
  }

  /// The name of an attribute that the tag has more than once.
  private func repeatedAttribute(of tag: Tag) -> Range<Int>? {
    // Comparing each pair is the faster way for a real tag, but is quadratic.
    guard tag.attributes.count <= 64 else {
      var seen = Set<ArraySlice<UInt8>>()
      return attributes[tag.attributes].first { !seen.insert(bytes[$0.name]).inserted }?.name
    }
    for later in tag.attributes.dropFirst() {
      let name = attributes[later].name
      for earlier in tag.attributes.lowerBound..<later where isSame(attributes[earlier].name, name)
      {
        return name
      }
    }
    return nil
  }

  private mutating func readAttribute() throws(XMLError) -> Attribute {
    let name = try readName(ofMarkupAt: position)
    skipSpace()
    let hasSign = consume("=")
    skipSpace()
    let quote = byte(at: position)
    guard hasSign, quote == UInt8(ascii: "\"") || quote == UInt8(ascii: "'") else {
      throw position + 1 >= bytes.count
        ? endedEarly : error("the attribute '\(string(name))' needs a value in quotes")
    }
    position += 1
    let start = position
    let end = endOfRun {
      $0 != quote && $0 != UInt8(ascii: "&") && $0 != UInt8(ascii: "<") && $0 != .lineFeed
    }
    if byte(at: end) == quote {
      position = end + 1
      return Attribute(name: name, value: start..<end, isExpanded: false)
    }
    // The value has a reference or a line break. `readText` deals with both, but it writes to
    // `text`, which has to be put back afterwards.
    let textBefore = text
    let first = expansions.count
    text = []
    _ = try readText(until: quote)
    guard position < bytes.count else { throw endedEarly }
    position += 1
    expansions += text
    text = textBefore
    return Attribute(name: name, value: first..<expansions.count, isExpanded: true)
  }

  private mutating func readEndTag() throws(XMLError) -> Step {
    let start = position
    position += 2
    let spelling = try readName(ofMarkupAt: start)
    var name: String { string(spelling) }
    skipSpace()
    guard consume(">") else {
      throw position < bytes.count ? error("the tag </\(name)> is not closed") : endedEarly
    }
    guard let tag = open.popLast() else { throw error("</\(name)> ends no element") }
    guard isSame(tag.spelling, spelling) else {
      throw error("mismatched tags: </\(name)> ends <\(tag.name)> of line \(tag.line)")
    }
    return .end
  }

  /// Reads what begins with `<!`, and returns whether it was text.
  private mutating func readDeclaration() throws(XMLError) -> Bool {
    if consume("<![CDATA[") {
      let start = position
      try skip(past: "]]>")
      text += bytes[start..<position - 3]
      return true
    }
    if consume("<!--") {
      try skip(past: "-->")
    } else if !hasRoot, consume("<!DOCTYPE") {
      try skipDocumentType()
    } else {
      throw bytes.count - position < 9 ? endedEarly : error("'<!' begins no comment")
    }
    return false
  }

  private mutating func skipDocumentType() throws(XMLError) {
    var depth = 1
    while depth > 0 {
      guard position < bytes.count else { throw endedEarly }
      if consume("<!--") {
        try skip(past: "-->")
      } else if consume("\"") {
        try skip(past: "\"")
      } else if consume("'") {
        try skip(past: "'")
      } else {
        if bytes[position] == UInt8(ascii: "<") { depth += 1 }
        if bytes[position] == UInt8(ascii: ">") { depth -= 1 }
        advance()
      }
    }
  }
}

// MARK: Characters

extension XMLReader {
  private static let entities: [String: Unicode.Scalar] = [
    "lt": "<", "gt": ">", "amp": "&", "quot": "\"", "apos": "'",
  ]

  private func byte(at index: Int) -> UInt8 { index < bytes.count ? bytes[index] : 0 }

  private func string(_ range: Range<Int>) -> String {
    bytes.withUnsafeBufferPointer { String(decoding: $0[range], as: UTF8.self) }
  }

  @inline(__always) private func isSame(_ first: Range<Int>, _ second: Range<Int>) -> Bool {
    first.count == second.count
      && bytes.withUnsafeBufferPointer { $0[first].elementsEqual($0[second]) }
  }

  /// The first position from the present one whose byte fails `belongs`, or the end of the file.
  @inline(__always) private func endOfRun(where belongs: (UInt8) -> Bool) -> Int {
    bytes.withUnsafeBufferPointer { [position] bytes in
      var end = position
      while end < bytes.count, belongs(bytes[end]) { end += 1 }
      return end
    }
  }

  @inline(__always) private func matches(_ word: StaticString, at start: Int) -> Bool {
    for offset in 0..<word.utf8CodeUnitCount
    where byte(at: start + offset) != word.utf8Start[offset] {
      return false
    }
    return true
  }

  @inline(__always) private mutating func consume(_ word: StaticString) -> Bool {
    guard matches(word, at: position) else { return false }
    position += word.utf8CodeUnitCount
    return true
  }

  private mutating func advance() {
    if bytes[position] == .lineFeed { line += 1 }
    position += 1
  }

  private mutating func skipSpace() {
    while position < bytes.count, bytes[position] <= .space { advance() }
  }

  private mutating func skip(past word: StaticString) throws(XMLError) {
    while !consume(word) {
      guard position < bytes.count else { throw endedEarly }
      advance()
    }
  }

  /// - Parameter markup: Where the tag or the attribute begins. An error quotes from there.
  private mutating func readName(ofMarkupAt markup: Int) throws(XMLError) -> Range<Int> {
    let start = position
    position = endOfRun(where: Self.isInName)
    if position > start { return start..<position }
    throw position + 1 >= bytes.count
      ? endedEarly : error("expected a name, found \(Self.quote(bytes[markup...]))")
  }

  /// Adds to `text` up to `end` or the end of the file. Returns whether there was more than space.
  private mutating func readText(until end: UInt8) throws(XMLError) -> Bool {
    var start = position
    var isBlank = true
    while true {
      // Most text is indentation.
      position = endOfRun { $0 == .space || $0 == .tab }
      guard position < bytes.count, bytes[position] != end else { break }
      let byte = bytes[position]
      if byte > .space { isBlank = false }
      if byte == UInt8(ascii: "&") {
        keepText(from: start)
        text += try readReference().utf8
        start = position
      } else if byte == UInt8(ascii: "<") {
        throw error("an attribute's value holds '<'; a quotation mark may be missing")
      } else {
        advance()
      }
    }
    keepText(from: start)
    return !isBlank
  }

  private mutating func keepText(from start: Int) {
    bytes.withUnsafeBytes { text += UnsafeRawBufferPointer(rebasing: $0[start..<position]) }
  }

  private mutating func readReference() throws(XMLError) -> Unicode.Scalar {
    let start = position + 1
    guard let end = bytes[start...].prefix(64).firstIndex(of: UInt8(ascii: ";")) else {
      throw bytes.count - start < 8 ? endedEarly : error("'&' must be written as '&amp;'")
    }
    let name = string(start..<end)
    position = end + 1
    if let scalar = Self.entities[name] { return scalar }
    guard name.hasPrefix("#") else {
      throw error("the entity '&\(name);' is not one of XML's own, and no other is ever loaded")
    }
    let number =
      name.hasPrefix("#x") ? UInt32(name.dropFirst(2), radix: 16) : UInt32(name.dropFirst())
    guard let scalar = number.flatMap(Unicode.Scalar.init) else {
      throw error("'&\(name);' is not a character")
    }
    return scalar
  }

  private static func isInName(_ byte: UInt8) -> Bool {
    switch byte {
    case UInt8(ascii: "a")...UInt8(ascii: "z"), UInt8(ascii: "A")...UInt8(ascii: "Z"),
      UInt8(ascii: "0")...UInt8(ascii: "9"), UInt8(ascii: ":"), UInt8(ascii: "_"),
      UInt8(ascii: "-"),
      UInt8(ascii: "."), 0x80...:
      true
    default: false
    }
  }
}
