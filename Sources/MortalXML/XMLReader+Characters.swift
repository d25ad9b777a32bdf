extension XMLReader {
  private static let entities: [String: Unicode.Scalar] = [
    "lt": "<", "gt": ">", "amp": "&", "quot": "\"", "apos": "'",
  ]

  func byte(at index: Int) -> UInt8 { index < bytes.count ? bytes[index] : 0 }

  func string(_ range: Range<Int>) -> String {
    bytes.withUnsafeBufferPointer { String(decoding: $0[range], as: UTF8.self) }
  }

  func isSame(_ first: Range<Int>, _ second: Range<Int>) -> Bool {
    bytes.withUnsafeBufferPointer { $0[first].elementsEqual($0[second]) }
  }

  /// The first position from the present one whose byte fails `belongs`, or the end of the file.
  @inline(__always) func endOfRun(where belongs: (UInt8) -> Bool) -> Int {
    bytes.withUnsafeBufferPointer { [position] bytes in
      var end = position
      while end < bytes.count, belongs(bytes[end]) { end += 1 }
      return end
    }
  }

  @inline(__always) func matches(_ word: StaticString, at start: Int) -> Bool {
    for offset in 0..<word.utf8CodeUnitCount
    where byte(at: start + offset) != word.utf8Start[offset] {
      return false
    }
    return true
  }

  @inline(__always) mutating func consume(_ word: StaticString) -> Bool {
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
    position = endOfRun(where: Self.isInName)
    if position > start { return start..<position }
    throw position + 1 >= bytes.count
      ? endedEarly : error("expected a name, found '\(string(position..<position + 1))'")
  }

  /// Adds to `text` up to `end` or the end of the file. Returns whether there was more than space.
  mutating func readText(until end: UInt8) throws(XMLError) -> Bool {
    var (start, isBlank) = (position, true)
    while true {
      // Most text is indentation.
      position = endOfRun { $0 == 32 || $0 == 9 }
      guard position < bytes.count, bytes[position] != end else { break }
      let byte = bytes[position]
      if byte > 32 { isBlank = false }
      if byte == UInt8(ascii: "&") {
        keepText(from: start)
        text += try readReference().utf8
        start = position
      } else if byte == UInt8(ascii: "<") {
        try refuseConflictMarker()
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
      UInt8(ascii: "0")...UInt8(ascii: ":"), UInt8(ascii: "_"), UInt8(ascii: "-"),
      UInt8(ascii: "."), 0x80...:
      true
    default: false
    }
  }
}
