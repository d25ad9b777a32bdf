import MortalArchive
import MortalReport

/// An archive for programs: a flat list of objects that refer to each other by id.
///
/// Fields may be added, but none is ever renamed or removed.
package struct ArchiveJSON: Encodable {
  private let schema = 1
  private let format: String
  private let objectCount: Int
  private let top: [String]
  private let classes: [String]
  private let roots: [String: Value]
  private let objects: [Object]

  package static func render(_ document: ArchiveDocument) throws -> [UInt8] {
    let nodes = try ArchiveGraph(document).nodes.sorted { $0.id < $1.id }
    let json = Self(
      format: document.format.description, objectCount: document.objectCount,
      top: document.top.map(\.key), classes: document.classNames, roots: Value.keyed(document.top),
      objects: nodes.map(Object.init))
    return Array(try JSONText.readable(json).utf8)
  }

  private struct Object: Encodable {
    let id: Int
    let `class`: String?
    var elements: [Value]?
    var entries: [[String: Value]]?
    var fields: [String: Value]?

    init(_ node: ArchiveGraph.Node) {
      id = node.id
      self.class = node.className
      switch node.members {
      case .elements(let all): elements = all.map(Value.init)
      case .entries(let all):
        entries = all.map { ["key": Value($0.key), "value": Value($0.value)] }
      case .fields(let all): fields = Value.keyed(all)
      }
    }
  }

  private struct Value: Encodable {
    private let value: ArchivedValue

    init(_ value: ArchivedValue) { self.value = value }

    static func keyed(_ pairs: [(key: String, value: ArchivedValue)]) -> [String: Value] {
      Dictionary(pairs.map { ($0.key, Value($0.value)) }) { first, _ in first }
    }

    func encode(to encoder: any Encoder) throws {
      var container = encoder.singleValueContainer()
      if let string = value.string { return try container.encode(string) }
      guard let text = value.plainText else { return try container.encode(["ref": value.id]) }
      if value.isNil { return try container.encodeNil() }
      if let data = value.data { return try container.encode(["data": data.base64EncodedString()]) }
      if value.date != nil { return try container.encode(["date": text]) }
      if value.uuid != nil { return try container.encode(["uuid": text]) }
      if value.url != nil { return try container.encode(["url": text]) }
      if value.decimal != nil { return try container.encode(["decimal": text]) }
      guard let number = value.double else { return try container.encode(value.bool) }
      // A `Double` would round a large integer.
      if let integer = Int64(text) { return try container.encode(integer) }
      if let integer = UInt64(text) { return try container.encode(integer) }
      // JSON has no infinity and no NaN.
      guard number.isFinite else { return try container.encode(["real": text]) }
      try container.encode(number)
    }
  }
}
