#if canImport(FoundationEssentials)
  internal import FoundationEssentials
#else
  internal import Foundation
#endif

/// Turns the bytes of an XML file into UTF-8 whose lines end in a line feed alone.
enum XMLText {
  private struct Encoding {
    static let utf8 = Encoding(name: "UTF-8", value: .utf8)
    static let utf16BigEndian = Encoding(name: "UTF-16", value: .utf16BigEndian)
    static let utf16LittleEndian = Encoding(name: "UTF-16", value: .utf16LittleEndian)
    static let utf32BigEndian = Encoding(name: "UTF-32", value: .utf32BigEndian)
    static let utf32LittleEndian = Encoding(name: "UTF-32", value: .utf32LittleEndian)
    static let latin1 = Encoding(name: "ISO-8859-1", value: .isoLatin1)

    let name: String
    let value: String.Encoding
  }

  /// The first bytes that name an encoding, from appendix F of XML 1.0.
  private static let signatures: [(bytes: [UInt8], isByteOrderMark: Bool, encoding: Encoding)] = [
    ([0xef, 0xbb, 0xbf], true, .utf8),
    ([0x00, 0x00, 0xfe, 0xff], true, .utf32BigEndian),
    ([0xff, 0xfe, 0x00, 0x00], true, .utf32LittleEndian),
    ([0xfe, 0xff], true, .utf16BigEndian),
    ([0xff, 0xfe], true, .utf16LittleEndian),
    // The `<?` of a declaration.
    ([0x00, 0x3c, 0x00, 0x3f], false, .utf16BigEndian),
    ([0x3c, 0x00, 0x3f, 0x00], false, .utf16LittleEndian),
  ]

  static func normalized(_ bytes: [UInt8]) throws(XMLError) -> [UInt8] {
    let signature = signatures.first { bytes.starts(with: $0.bytes) }
    let encoding = signature?.encoding ?? declaredEncoding(of: bytes)
    let markLength = signature.map { $0.isByteOrderMark ? $0.bytes.count : 0 } ?? 0
    let body = bytes[markLength...]
    guard signature != nil || !body.prefix(2).contains(0) else {
      throw XMLError(
        line: 1, "the text has zero bytes; UTF-16 needs a byte-order mark or an XML declaration")
    }
    guard let text = String(bytes: body, encoding: encoding.value) else {
      throw XMLError(
        line: encoding.value == .utf8 ? firstLineThatIsNotUTF8(in: body) : 1,
        "the text is not valid \(encoding.name); save it as UTF-8")
    }
    return normalizingLineEnds(Array(text.utf8))
  }

  /// Latin-1 if the declaration names it, and otherwise XML's default.
  private static func declaredEncoding(of bytes: [UInt8]) -> Encoding {
    guard bytes.starts(with: "<?xml".utf8) else { return .utf8 }
    let declaration = bytes.prefix { $0 != UInt8(ascii: ">") }
    let values = declaration.split(whereSeparator: "\"'".utf8.contains)
    let namesLatin1 = values.contains {
      String(decoding: $0, as: UTF8.self).uppercased() == Encoding.latin1.name
    }
    return namesLatin1 ? .latin1 : .utf8
  }

  private static func firstLineThatIsNotUTF8(in bytes: ArraySlice<UInt8>) -> Int {
    let lines = bytes.split(separator: .lineFeed, omittingEmptySubsequences: false)
    return 1 + lines.prefix { String(bytes: $0, encoding: .utf8) != nil }.count
  }

  /// Replaces each CRLF, and each other carriage return, with a line feed (XML 1.0, section 2.11).
  private static func normalizingLineEnds(_ text: [UInt8]) -> [UInt8] {
    guard text.contains(.carriageReturn) else { return text }
    var result: [UInt8] = []
    result.reserveCapacity(text.count)
    var previous: UInt8 = 0
    for byte in text {
      if byte == .carriageReturn {
        result.append(.lineFeed)
      } else if byte != .lineFeed || previous != .carriageReturn {
        result.append(byte)
      }
      previous = byte
    }
    return result
  }
}

extension UInt8 {
  static var tab: UInt8 { 9 }
  static var lineFeed: UInt8 { 10 }
  static var carriageReturn: UInt8 { 13 }
  static var space: UInt8 { 32 }
}
