extension XMLReader {
  private static let entities: [String: Unicode.Scalar] = [
    "lt": "<", "gt": ">", "amp": "&", "quot": "\"", "apos": "'",
  ]

  func byte(at index: Int) -> UInt8 { index < bytes.count ? bytes[index] : 0 }

  func string(_ range: Range<Int>) -> String {
    bytes.withUnsafeBufferPointer { String(decoding: $0[range], as: UTF8.self) }
  }

  func matches(_ word: StaticString, at start: Int) -> Bool {
    for offset in 0..<word.utf8CodeUnitCount
    where byte(at: start + offset) != word.utf8Start[offset] {
      return false
    }
    return true
  }

  mutating func consume(_ word: StaticString) -> Bool {
    guard matches(word, at: position) else { return false }
    position += word.utf8CodeUnitCount
    return true
  }

  mutating func advance() {
    if bytes[position] == 10 { line += 1 }
    position += 1
  }

  mutating func skipSpace() {
    while position < bytes.count, bytes[position] <= 32 { advance() }
  }

  mutating func skip(past word: StaticString) throws(XMLError) {
    while !consume(word) {
      guard position < bytes.count else { throw endedEarly }
      advance()
    }
  }

  mutating func readName() throws(XMLError) -> Range<Int> {
    let start = position
    while Self.isInName(byte(at: position)) { position += 1 }
    if position > start { return start..<position }
    throw position + 1 >= bytes.count
      ? endedEarly : error("expected a name, found '\(string(position..<position + 1))'")
  }

  /// Adds to `text` up to `end` or the end of the file. Returns whether there was more than space.
  mutating func readText(until end: UInt8) throws(XMLError) -> Bool {
    var (start, isBlank) = (position, true)
    while position < bytes.count, bytes[position] != end {
      let byte = bytes[position]
      if byte > 32 { isBlank = false }
      if byte == UInt8(ascii: "&") {
        text += bytes[start..<position]
        text += try readReference().utf8
        start = position
      } else if byte == UInt8(ascii: "<") {
        try refuseConflictMarker()
        throw error("an attribute's value holds '<'; a quotation mark may be missing")
      } else {
        advance()
      }
    }
    text += bytes[start..<position]
    return !isBlank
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
      UInt8(ascii: "0")...UInt8(ascii: ":"), UInt8(ascii: "_"), UInt8(ascii: "-"),
      UInt8(ascii: "."), 0x80...:
      true
    default: false
    }
  }
}
