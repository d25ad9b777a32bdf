/// Writes the XML form, laid out as Apple's tools lay it out.
struct XMLPlistWriter {
  private enum Work {
    case value(PropertyList.Index)
    case key(String)
    case close(String)
  }

  private static let header = """
    <?xml version="1.0" encoding="UTF-8"?>
    <!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
    <plist version="1.0">

    """

  private let list: PropertyList
  private var bytes = Array(header.utf8)
  private var work: [Work]
  private var depth = 0

  static func bytes(of list: PropertyList) throws(ArchiveError) -> [UInt8] {
    var writer = Self(list: list, work: [.value(list.root)])
    while let next = writer.work.popLast() {
      switch next {
      case .value(let index): try writer.write(list[index])
      case .key(let key): try writer.write("key", checking: key)
      case .close(let tag):
        writer.depth -= 1
        writer.write(line: tag)
      }
    }
    writer.write(line: "</plist>")
    return writer.bytes
  }

  static func canHoldStrings(of list: PropertyList) -> Bool {
    list.values.allSatisfy { if case .string(let text) = $0 { canHold(text) } else { true } }
  }

  static func canHold(_ text: String) -> Bool { text.unicodeScalars.allSatisfy(canHold) }

  /// Whether XML 1.0 allows a character.
  static func canHold(_ scalar: Unicode.Scalar) -> Bool {
    switch scalar {
    case "\t", "\n", "\r": true
    case "\u{0}"..<" ", "\u{fffe}", "\u{ffff}": false
    default: true
    }
  }

  private mutating func write(_ value: PropertyList.Value) throws(ArchiveError) {
    switch value {
    case .null: try write(.reference(0))
    case .bool(let isTrue): write(line: isTrue ? "<true/>" : "<false/>")
    case .integer(let number): write("integer", text: String(number))
    case .unsigned(let number): write("integer", text: String(number))
    case .real(let number) where number.isInfinite:
      write("real", text: number < 0 ? "-infinity" : "+infinity")
    case .real(let number): write("real", text: number.isNaN ? "nan" : String(number))
    case .date(let seconds):
      guard let text = XMLDate.text(seconds) else {
        throw ArchiveError(.unsupported, "XML cannot hold a date \(seconds) seconds from 2001")
      }
      write("date", text: text)
    case .string(let text): try write("string", checking: text)
    case .data(let data): write("data", text: data.base64EncodedString())
    case .reference(let number):
      write(line: "<dict>")
      write(line: "\t<key>CF$UID</key>")
      write(line: "\t<integer>\(number)</integer>")
      write(line: "</dict>")
    case .array(let range):
      open("array", with: list.members[range].map(Work.value))
    case .dictionary(let range):
      open("dict", with: list.entries(range).flatMap { [.key($0.key), .value($0.value)] })
    }
  }

  private mutating func open(_ name: String, with contents: [Work]) {
    guard !contents.isEmpty else { return write(line: "<\(name)/>") }
    write(line: "<\(name)>")
    depth += 1
    work.append(.close("</\(name)>"))
    work += contents.reversed()
  }

  private mutating func write(_ name: String, checking text: String) throws(ArchiveError) {
    guard let scalar = text.unicodeScalars.first(where: { !Self.canHold($0) }) else {
      return write(name, text: text)
    }
    let code = String(format: "U+%04X", scalar.value)
    let sample = String(text.prefix(80)).debugDescription
    throw ArchiveError(
      .unsupported, "XML cannot hold the character \(code) in the \(name) \(sample); use binary")
  }

  private mutating func write(_ name: String, text: String) {
    bytes += repeatElement(UInt8(ascii: "\t"), count: depth)
    bytes += "<\(name)>".utf8
    for byte in text.utf8 {
      switch byte {
      case UInt8(ascii: "<"): bytes += "&lt;".utf8
      case UInt8(ascii: ">"): bytes += "&gt;".utf8
      case UInt8(ascii: "&"): bytes += "&amp;".utf8
      // A reader would turn a bare carriage return into a line feed.
      case UInt8(ascii: "\r"): bytes += "&#13;".utf8
      default: bytes.append(byte)
      }
    }
    bytes += "</\(name)>\n".utf8
  }

  private mutating func write(line: String) {
    bytes += repeatElement(UInt8(ascii: "\t"), count: depth)
    bytes += line.utf8
    bytes.append(UInt8(ascii: "\n"))
  }
}
