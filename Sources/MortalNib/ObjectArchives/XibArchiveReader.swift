import MortalXML

/// Reads the XML of Xcode 3 and 4, whose root is `<archive>`, into an ``ObjectArchive``.
struct XibArchiveReader {
  private struct Frame {
    let tag: XMLReader.Tag
    /// Where the element's fields start in `pending`.
    let firstField: Int
  }

  private var xml: XMLReader
  private var entries = [ObjectArchive.Entry(className: "NSObject")]
  private var fields: [ObjectArchive.Field] = []
  /// The fields of the open elements, which move to `fields` as each one ends.
  private var pending: [ObjectArchive.Field] = []
  /// The number of each id. An id gets one when it is first mentioned.
  private var numbers: [String: Int] = [:]

  /// Reads on from the root, which `xml` has just passed. The root object is `<archive>` itself.
  static func read(_ xml: consuming XMLReader, budget: WorkBudget) throws(XMLError)
    -> ObjectArchive
  {
    var reader = XibArchiveReader(xml: xml)
    var open: [Frame] = []
    while let step = try reader.xml.step() {
      switch step {
      case .start(let tag):
        try reader.xml.refuseText(above: tag.line)
        open.append(Frame(tag: tag, firstField: reader.pending.count))
      case .end:
        let frame = open.popLast()
        if reader.pending.count > frame?.firstField ?? 0 {
          try reader.xml.refuseText(above: reader.xml.line)
        }
        if let frame { reader.close(frame) } else { reader.moveFields(from: 0, to: 0) }
      }
    }
    let archive = ObjectArchive(budget: budget)
    archive.entries = reader.entries
    archive.fields = reader.fields
    return archive
  }

  private mutating func close(_ frame: Frame) {
    let tag = frame.tag
    let id = xml.attribute("id", of: frame.tag)
    var value = leaf(tag)
    var className: String?
    if value == nil {
      className = xml.attribute("class", of: tag) ?? "NS" + tag.name.capitalizedFirst
    } else {
      pending.removeLast(pending.count - frame.firstField)
    }
    // A string or a number that has an id is referred to like any object.
    if let leaf = value, id != nil {
      className = if case .string = leaf { "NSString" } else { "NSNumber" }
      pending.append(ObjectArchive.Field(key: "NS.bytes", value: leaf))
    }
    if let className {
      var number = id.map { self.number(of: $0) } ?? newNumber()
      if !entries[number].className.isEmpty { number = newNumber() }
      entries[number].className = className
      entries[number].line = tag.line
      moveFields(from: frame.firstField, to: number)
      value = .object(number)
    }
    let key = xml.attribute("key", of: tag) ?? (tag.name == "data" ? "data" : "")
    pending.append(ObjectArchive.Field(key: key, value: value ?? .null))
  }

  /// The value of an element that has just ended, unless it is an object or a collection.
  private mutating func leaf(_ tag: XMLReader.Tag) -> ObjectArchive.Value? {
    switch tag.name {
    case "reference": xml.attribute("ref", of: tag).map { .object(number(of: $0)) } ?? .null
    case "string", "characters":
      .string(
        xml.attribute("type", of: tag) == "base64-UTF8" ? Self.decoded(xml.lastText) : xml.lastText)
    case "int", "float", "double", "integer", "real":
      Self.number(in: xml.attribute("value", of: tag) ?? xml.lastText).map { .number($0) } ?? .null
    case "bool", "boolean": .bool(xml.attribute("value", of: tag) ?? xml.lastText == "YES")
    case "nil", "bytes": .null
    default: nil
    }
  }

  private static func number(in text: String) -> Double? {
    Int(text).map(Double.init) ?? Double(text)
  }

  /// The editor's Base64 has no padding, and may end in a zero byte.
  private static func decoded(_ text: String) -> String {
    var digits = Array(text.utf8.filter { $0 > 32 && $0 != UInt8(ascii: "=") })
    while digits.count % 4 != 0 { digits.append(UInt8(ascii: "A")) }
    let bytes = Data(base64Encoded: Data(digits)) ?? Data()
    return String(decoding: bytes.prefix { $0 != 0 }, as: UTF8.self)
  }

  private mutating func moveFields(from first: Int, to number: Int) {
    entries[number].fields = fields.count..<fields.count + pending.count - first
    fields += pending[first...]
    pending.removeLast(pending.count - first)
  }

  private mutating func number(of id: String) -> Int {
    if let number = numbers[id] { return number }
    numbers[id] = entries.count
    return newNumber()
  }

  private mutating func newNumber() -> Int {
    entries.append(ObjectArchive.Entry())
    return entries.count - 1
  }
}
