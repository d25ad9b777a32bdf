/// Reads XML one tag at a time, with no recursion.
///
/// It expands the five predefined entities and character references, and no others, so a document
/// can neither load a file nor multiply its own size. `XMLParser` is not used because it reports
/// success on truncated and mismatched input, and needs libxml2 at run time.
package struct XMLReader {
  package struct Tag {
    package let name: String
    package let line: Int
    let spelling: Range<Int>
    let attributes: Range<Int>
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

  struct Attribute {
    let name: Range<Int>
    /// Positions in `bytes`, or in `expansions` if the value holds references.
    let value: Range<Int>
    let isExpanded: Bool
  }

  package internal(set) var line = 1
  /// Whether anything but space came before the last tag, since the one before it.
  package private(set) var passedText = false

  let bytes: [UInt8]
  var position = 0
  /// The character data since the last tag.
  var text: [UInt8] = []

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
      if passedText, open.isEmpty {
        try refuseLeftoverMarker(above: line)
        throw error("there is text outside the root element")
      }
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

  func error(_ message: String) -> XMLError { XMLError(line: line, message) }

  var endedEarly: XMLError {
    guard let tag = open.last else { return error("the file ends before any element") }
    return error("the file ends inside <\(tag.name)> of line \(tag.line); it is truncated")
  }

  private mutating func readStartTag() throws(XMLError) -> Step {
    try refuseConflictMarker()
    guard !hasRoot || !open.isEmpty else { throw error("there is a second root element") }
    position += 1
    let (name, firstLine, first) = (try readName(), line, attributes.count)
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
      name: string(name), line: firstLine, spelling: name, attributes: first..<attributes.count)
    open.append(tag)
    hasRoot = true
    return .start(tag)
  }

  private mutating func readAttribute() throws(XMLError) -> Attribute {
    try refuseConflictMarker()
    let name = try readName()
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
      $0 != quote && $0 != UInt8(ascii: "&") && $0 != UInt8(ascii: "<") && $0 != 10
    }
    if byte(at: end) == quote {
      position = end + 1
      return Attribute(name: name, value: start..<end, isExpanded: false)
    }
    // The text before the tag is put back afterwards.
    let (textBefore, first) = (text, expansions.count)
    text = []
    _ = try readText(until: quote)
    guard position < bytes.count else { throw endedEarly }
    position += 1
    expansions += text
    text = textBefore
    return Attribute(name: name, value: first..<expansions.count, isExpanded: true)
  }

  private mutating func readEndTag() throws(XMLError) -> Step {
    position += 2
    let spelling = try readName()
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
