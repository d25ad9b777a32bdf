/// Turns the bytes of an XML file into UTF-8 whose lines end in a line feed alone.
package enum XMLText {
  /// Whether the first character, after any byte-order mark and space, is `<`.
  package static func looksLikeXML(_ bytes: [UInt8]) -> Bool {
    let ignored: Set<UInt8> = [0xef, 0xbb, 0xbf, 0xfe, 0xff, 0, 9, 10, 13, 32]
    return bytes.first { !ignored.contains($0) } == UInt8(ascii: "<")
  }

  static func normalized(_ bytes: [UInt8]) throws(XMLError) -> [UInt8] {
    let text = try utf8(bytes)
    guard text.contains(13) else { return text }
    var result: [UInt8] = []
    result.reserveCapacity(text.count)
    var previous: UInt8 = 0
    for byte in text {
      if byte != 10 || previous != 13 { result.append(byte == 13 ? 10 : byte) }
      previous = byte
    }
    return result
  }

  private static func utf8(_ bytes: [UInt8]) throws(XMLError) -> [UInt8] {
    if bytes.count >= 2 {
      switch (bytes[0], bytes[1]) {
      case (0xff, 0xfe): return try utf16(bytes[2...], isBigEndian: false)
      case (0xfe, 0xff): return try utf16(bytes[2...], isBigEndian: true)
      case (1..., 0): return try utf16(bytes[...], isBigEndian: false)
      case (0, 1...): return try utf16(bytes[...], isBigEndian: true)
      default: break
      }
    }
    if bytes.starts(with: [0xef, 0xbb, 0xbf]) { return try validated(Array(bytes[3...])) }
    let declaration = String(decoding: bytes.prefix(100).prefix { $0 != 0x3e }, as: UTF8.self)
    guard declaration.lowercased().split(whereSeparator: "\"'".contains).contains("iso-8859-1")
    else { return try validated(bytes) }
    return Array(String(decoding: bytes.map(UInt16.init), as: UTF16.self).utf8)
  }

  private static func validated(_ bytes: [UInt8]) throws(XMLError) -> [UInt8] {
    if bytes.isWellFormedUTF8 { return bytes }
    let valid = bytes.lazy.split(separator: 10, omittingEmptySubsequences: false)
      .prefix { Array($0).isWellFormedUTF8 }
    throw XMLError(line: valid.count + 1, "the text is not valid UTF-8; save it as UTF-8")
  }

  private static func utf16(_ bytes: ArraySlice<UInt8>, isBigEndian: Bool) throws(XMLError)
    -> [UInt8]
  {
    let units = stride(from: bytes.startIndex, to: bytes.endIndex - 1, by: 2).map {
      let unit = UInt16(bytes[$0]) | UInt16(bytes[$0 + 1]) << 8
      return isBigEndian ? unit.byteSwapped : unit
    }
    // Decoding replaces a lone surrogate, so only well-formed units come back unchanged.
    let text = String(decoding: units, as: UTF16.self)
    guard bytes.count % 2 == 0, text.utf16.elementsEqual(units) else {
      throw XMLError(line: 1, "the text is not valid UTF-16; the file may be truncated")
    }
    return Array(text.utf8)
  }
}
