import MortalXML

/// Reads the XML form, in which a reference is a dictionary with the one key `CF$UID`.
struct XMLPlistReader {
  private struct Element {
    let tag: XMLReader.Tag
    /// Where its keys and values begin among those that wait for their container to end.
    let firstKey: Int
    let firstValue: Int
  }

  private var builder = PropertyListBuilder()
  private var open: [Element] = []
  private var keys: [String] = []
  private var values: [PropertyList.Value] = []

  static func read(_ bytes: [UInt8]) throws(ArchiveError) -> PropertyList {
    var reader = Self()
    let rootName: String
    do { rootName = try reader.readAll(bytes) } catch { throw ArchiveError(.damaged, "\(error)") }
    guard rootName == "plist" else {
      throw ArchiveError(
        .notAnArchive, "this is not a keyed archive: it is XML whose root is <\(rootName)>")
    }
    let root = reader.builder.add(reader.values[0])
    return reader.builder.finish(root: root)
  }

  /// Returns the name of the root element, and reads no further unless that is `plist`.
  private mutating func readAll(_ bytes: [UInt8]) throws(XMLError) -> String {
    var xml = try XMLReader(bytes)
    while let event = try xml.next() {
      switch event {
      case .start(let tag):
        if open.isEmpty, tag.name != "plist" { return tag.name }
        try start(tag, afterText: xml.passedText)
      case .end(let text): try end(text: text, isBlank: !xml.passedText)
      }
    }
    return "plist"
  }

  private mutating func start(_ tag: XMLReader.Tag, afterText: Bool) throws(XMLError) {
    func fail(_ message: String) -> XMLError { XMLError(line: tag.line, message) }
    guard open.count <= PropertyList.deepestNesting + 1 else {
      throw fail(PropertyList.nestsTooDeeply.message)
    }
    if let parent = open.last {
      let name = parent.tag.name
      guard name == "dict" || name == "array" || open.count == 1, !afterText else {
        throw fail("<\(name)> holds both text and <\(tag.name)>")
      }
      let wantsKey =
        name == "dict" && keys.count - parent.firstKey == values.count - parent.firstValue
      guard wantsKey == (tag.name == "key") else {
        throw fail("expected \(wantsKey ? "<key>" : "a value"), found <\(tag.name)>")
      }
    }
    open.append(Element(tag: tag, firstKey: keys.count, firstValue: values.count))
  }

  private mutating func end(text: String, isBlank: Bool) throws(XMLError) {
    let element = open.removeLast()
    let name = element.tag.name
    let count = values.count - element.firstValue
    func fail(_ message: String) -> XMLError { XMLError(line: element.tag.line, message) }
    if open.isEmpty {
      guard count == 1 else { throw fail("<plist> holds \(count) values instead of one") }
    } else if name == "key" {
      keys.append(text)
    } else if name == "dict" || name == "array" {
      guard isBlank else { throw fail("<\(name)> holds text outside any value") }
      guard name == "array" || keys.count - element.firstKey == count else {
        throw fail("the last key of <dict> has no value")
      }
      let container = try container(element)
      keys.removeSubrange(element.firstKey...)
      values.replaceSubrange(element.firstValue..., with: CollectionOfOne(container))
    } else if let value = Self.leaf(name, text: text) {
      values.append(value)
    } else {
      throw fail("<\(name)>\(text.prefix(40))</\(name)> is not a value, or does not fit in one")
    }
  }

  private mutating func container(_ element: Element) throws(XMLError) -> PropertyList.Value {
    let keys = keys[element.firstKey...]
    let values = values[element.firstValue...]
    if keys == ["CF$UID"] {
      guard case .integer(let number) = values.first, number >= 0 else {
        throw XMLError(line: element.tag.line, "the reference in CF$UID is out of range")
      }
      return .reference(Int(number))
    }
    let members = builder.add(members: keys.map(PropertyList.Value.string) + values)
    return element.tag.name == "array" ? .array(members) : .dictionary(members)
  }

  private static func leaf(_ name: String, text: String) -> PropertyList.Value? {
    if name == "string" { return .string(text) }
    let word =
      text.utf8.contains { $0 <= 32 }
      ? String(decoding: text.utf8.filter { $0 > 32 }, as: UTF8.self) : text
    switch name {
    case "true", "false": return word.isEmpty ? .bool(name == "true") : nil
    case "integer" where word.hasPrefix("0x"):
      return UInt64(word.dropFirst(2), radix: 16).map(PropertyList.Value.init)
    case "integer": return Int64(word).map { .integer($0) } ?? UInt64(word).map { .unsigned($0) }
    case "real": return Double(word).map { .real($0) }
    case "data": return Data(base64Encoded: word).map { .data($0) }
    case "date": return XMLDate.seconds(word).map { .date($0) }
    default: return nil
    }
  }
}
