import MortalArchive

/// Copies the objects of a keyed archive, binary or XML, into an ``ObjectArchive``.
struct KeyedNibReader {
  private let archive: ObjectArchive
  private var numbers: [ArchivedValue.ID: Int] = [:]
  /// The objects in the order of their numbers, after the root.
  private var found: [ArchivedValue] = []

  static func read(_ document: ArchiveDocument, budget: WorkBudget) -> ObjectArchive {
    var reader = KeyedNibReader(archive: ObjectArchive(budget: budget))
    reader.add("NSObject", fields: document.top)
    while reader.archive.entries.count <= reader.found.count {
      reader.add(reader.found[reader.archive.entries.count - 1])
    }
    return reader.archive
  }

  private mutating func add(_ object: ArchivedValue) {
    guard archive.budget.spend(1) else { return add("NSObject", stored: []) }
    if let data = object.data {
      let bytes = archive.budget.spend(data.count) ? Array(data) : []
      add("NSData", stored: [ObjectArchive.Field(key: "NS.bytes", value: .bytes(bytes[...]))])
    } else if let elements = object.elements {
      add("NSArray", fields: elements.map { ("", $0) })
    } else if let entries = object.entries {
      add("NSDictionary", fields: entries.flatMap { [("", $0.key), ("", $0.value)] })
    } else {
      add(object.className ?? "NSObject", fields: object.fields)
    }
  }

  private mutating func add(_ className: String, fields: [(key: String, value: ArchivedValue)]) {
    // A field that is kept costs more than one that is looked at.
    let cost = fields.reduce(className.utf8.count) { $0 + 8 + $1.key.utf8.count / 8 }
    guard archive.budget.spend(cost) else { return add("NSObject", stored: []) }
    add(
      className, stored: fields.map { ObjectArchive.Field(key: $0.key, value: value(of: $0.value)) }
    )
  }

  private func add(_ className: String, stored: [ObjectArchive.Field]) {
    let first = archive.fields.count
    archive.fields += stored
    archive.entries.append(
      ObjectArchive.Entry(className: className, fields: first..<archive.fields.count))
  }

  private mutating func value(of value: ArchivedValue) -> ObjectArchive.Value {
    if value.isNil { return .null }
    if let string = value.string { return .string(string) }
    if let number = value.double { return .number(number) }
    if let truth = value.bool { return .bool(truth) }
    if let number = numbers[value.id] { return .object(number) }
    found.append(value)
    numbers[value.id] = found.count
    return .object(found.count)
  }
}
