import Foundation
import MortalArchive

/// Encoded objects that a test describes once, and writes in any of the compiled formats.
struct Sketch {
  enum Value: ExpressibleByStringLiteral, ExpressibleByIntegerLiteral, ExpressibleByBooleanLiteral {
    case object(Int)
    case text(String)
    case number(Int)
    case truth(Bool)
    case data([UInt8])

    init(stringLiteral text: String) { self = .text(text) }
    init(integerLiteral number: Int) { self = .number(number) }
    init(booleanLiteral truth: Bool) { self = .truth(truth) }
  }

  enum Form: CaseIterable { case nibArchive, keyedXML, keyedBinary }

  typealias Fields = [(key: String, value: Value)]

  /// The root is first. The members of a collection have an empty key.
  private var objects: [(className: String, fields: Fields)] = [("NSObject", [])]

  mutating func object(_ className: String, _ fields: KeyValuePairs<String, Value> = [:]) -> Value {
    add(className, Array(fields))
  }

  mutating func array(_ members: [Value]) -> Value { add("NSArray", members.map { ("", $0) }) }

  mutating func dictionary(_ key: String, _ value: Value) -> Value {
    add("NSDictionary", [("", .text(key)), ("", value)])
  }

  mutating func setRoot(_ fields: KeyValuePairs<String, Value>) {
    objects[0].fields = Array(fields)
  }

  func bytes(as form: Form) throws -> [UInt8] {
    switch form {
    case .nibArchive: nibArchive
    case .keyedXML: Array(keyedXML.utf8)
    case .keyedBinary: Array(try ArchiveDocument(data: Data(keyedXML.utf8)).data(as: .binary))
    }
  }

  private mutating func add(_ className: String, _ fields: Fields) -> Value {
    objects.append((className, fields))
    return .object(objects.count - 1)
  }

  var nibArchive: [UInt8] {
    var (all, keys, classes) = (objects, [String](), [String]())
    var (objectTable, valueTable, valueCount, next) = ([UInt8](), [UInt8](), 0, 0)
    func index(of name: String, in names: inout [String]) -> [UInt8] {
      if !names.contains(name) { names.append(name) }
      return Self.varint(names.firstIndex(of: name) ?? 0)
    }
    while next < all.count {
      let (className, fields) = all[next]
      objectTable +=
        index(of: className, in: &classes) + Self.varint(valueCount) + Self.varint(fields.count)
      for (key, value) in fields {
        valueTable += index(of: key.isEmpty ? "UINibEncoderEmptyKey" : key, in: &keys)
        switch value {
        case .object(let number): valueTable += [10] + Self.word(number)
        case .number(let number): valueTable += [2] + Self.word(number)
        case .truth(let truth): valueTable += [truth ? 5 : 4]
        case .data(let bytes): valueTable += [8] + Self.varint(bytes.count) + bytes
        case .text(let text):
          valueTable += [10] + Self.word(all.count)
          all.append(("NSString", [("NS.bytes", .data(Array(text.utf8)))]))
        }
      }
      (valueCount, next) = (valueCount + fields.count, next + 1)
    }
    let keyTable = keys.flatMap(Self.keyEntry)
    let classTable = classes.flatMap(Self.classEntry)
    return Self.nibArchive(tables: [
      (all.count, objectTable), (keys.count, keyTable), (valueCount, valueTable),
      (classes.count, classTable),
    ])
  }

  private static func keyEntry(_ key: String) -> [UInt8] { varint(key.utf8.count) + key.utf8 }

  /// The length of the name, a count of no fallback classes, and the name as a C string.
  private static func classEntry(_ name: String) -> [UInt8] {
    let text: [UInt8] = Array(name.utf8) + [0]
    return varint(text.count) + varint(0) + text
  }

  private static func nibArchive(tables: [(count: Int, bytes: [UInt8])]) -> [UInt8] {
    var (header, body) = (Array("NIBArchive".utf8) + word(1) + word(9), [UInt8]())
    for table in tables {
      header += word(table.count) + word(50 + body.count)
      body += table.bytes
    }
    return header + body
  }

  static func word(_ number: Int) -> [UInt8] {
    (0..<4).map { UInt8(truncatingIfNeeded: number >> (8 * $0)) }
  }

  private static func varint(_ number: Int) -> [UInt8] {
    number < 128 ? [UInt8(number) | 0x80] : [UInt8(number & 127)] + varint(number >> 7)
  }

  private var keyedXML: String {
    func text(_ value: Value) -> String {
      switch value {
      case .object(let number): "<dict><key>CF$UID</key><integer>\(number)</integer></dict>"
      case .text(let text): "<string>\(text)</string>"
      case .number(let number): "<integer>\(number)</integer>"
      case .truth(let truth): "<\(truth)/>"
      case .data(let bytes): "<data>\(Data(bytes).base64EncodedString())</data>"
      }
    }
    func list(_ key: String, _ fields: some Sequence<(key: String, value: Value)>) -> String {
      "<key>\(key)</key><array>\(fields.map { text($0.value) }.joined())</array>"
    }
    func contents(_ className: String, _ fields: Fields) -> String {
      switch className {
      case "NSArray": list("NS.objects", fields)
      case "NSDictionary": list("NS.keys", fields.prefix(1)) + list("NS.objects", fields.suffix(1))
      default: fields.map { "<key>\($0.key)</key>\(text($0.value))" }.joined()
      }
    }
    let classes = Set(objects.map(\.className)).sorted()
    let entries = objects.dropFirst().map { className, fields in
      let number = objects.count + (classes.firstIndex(of: className) ?? 0)
      return "<dict><key>$class</key>\(text(.object(number)))\(contents(className, fields))</dict>"
    }
    let records = classes.map {
      "<dict><key>$classname</key><string>\($0)</string>"
        + "<key>$classes</key><array><string>\($0)</string></array></dict>"
    }
    return """
      <plist version="1.0"><dict>
      <key>$archiver</key><string>NSKeyedArchiver</string><key>$version</key><integer>100000</integer>
      <key>$top</key><dict>\(contents("NSObject", objects[0].fields))</dict>
      <key>$objects</key><array><string>$null</string>\((entries + records).joined())</array>
      </dict></plist>
      """
  }
}
