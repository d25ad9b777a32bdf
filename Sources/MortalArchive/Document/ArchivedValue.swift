import MortalSystem

/// A value in an ``ArchiveDocument``: a number, a string, a collection or an object.
///
/// Each accessor gives `nil` if the value is of another kind. A value keeps its document in memory.
public struct ArchivedValue: Identifiable, Sendable {
  let table: ObjectTable

  /// Equal for two values of one document when they are the same object, which reveals cycles.
  public let id: Int

  /// The name of the object's class, such as `App.Team` or `NSMutableArray`.
  public var className: String? { classNumber.map { table.classes[$0].name } }

  /// The keys and values that an object wrote, in the order of the file.
  public var fields: [(key: String, value: ArchivedValue)] {
    guard classNumber != nil else { return [] }
    return table.list.entries(table.list[index].memberRange).compactMap { key, value in
      guard key != "$class" else { return nil }
      return (key.hasPrefix("$$") ? String(key.dropFirst()) : key, table.value(at: value))
    }
  }

  /// The members of an array, a set or an ordered set.
  public var elements: [ArchivedValue]? {
    if case .list(let range) = content { range.map(table.member) } else { nil }
  }

  /// The keys and values of a dictionary or a struct, or the members and counts of a counted set.
  public var entries: [(key: ArchivedValue, value: ArchivedValue)]? {
    guard case .dictionary(let keys, let values) = content else { return nil }
    return zip(keys, values).map { (table.member($0), table.member($1)) }
  }

  /// A field of an object, or what a dictionary or a struct holds for a string.
  ///
  /// A key that a `didLoad` hook reads this way is not carried to the next save.
  public subscript(key: String) -> ArchivedValue? {
    KeyReadLog.current?.add(key, of: self)
    return value(for: key)
  }

  func value(for key: String) -> ArchivedValue? {
    if case .dictionary(let keys, let values) = content {
      return zip(keys, values).first { table.member($0.0).string == key }.map { table.member($0.1) }
    }
    let index = key.hasPrefix("$") ? table.list.value(for: "$" + key, in: index) : nil
    return (index ?? table.list.value(for: key, in: self.index)).map(table.value)
  }

  public subscript(position: Int) -> ArchivedValue? {
    guard case .list(let range) = content, (0..<range.count).contains(position) else { return nil }
    return table.member(range.lowerBound + position)
  }

  // An id below `table.objects.count` is a position in `$objects`. Any other id is that count plus
  // the value's index in the property list.

  /// Whether the holder has the value itself, instead of a reference to an entry of `$objects`.
  var isInline: Bool { id >= table.objects.count }

  var content: ObjectTable.Content {
    id < table.objects.count ? table.objects[id].content : .init(table.list[index])
  }

  var classNumber: Int? {
    id < table.objects.count ? table.objects[id].classNumber.map(Int.init) : nil
  }

  var family: FoundationFamily? { classNumber.flatMap { table.classes[$0].family } }

  var index: PropertyList.Index {
    id < table.objects.count
      ? table.objects[id].index : PropertyList.Index(id - table.objects.count)
  }

  /// What the value refers to. The keys of a dictionary alternate with their values.
  var members: [ArchivedValue] {
    switch content {
    case .leaf: []
    case .fields: fields.map(\.value)
    case .list(let range): range.map(table.member)
    case .dictionary: (entries ?? []).flatMap { [$0.key, $0.value] }
    }
  }

  /// What the value refers to, each with the step that leads there.
  var children: [(step: PathStep, value: ArchivedValue)] {
    switch content {
    case .leaf: []
    case .fields: fields.map { (.key($0.key), $0.value) }
    case .list(let range): range.enumerated().map { (.position($0), table.member($1)) }
    case .dictionary:
      (entries ?? []).enumerated().flatMap { position, entry in
        [(.key("keys[\(position)]"), entry.key), (entry.key.stepAsKey(at: position), entry.value)]
      }
    }
  }

  /// The step to a dictionary's value that has this key.
  func stepAsKey(at position: Int) -> PathStep {
    if let string { return .member(named: String(string.prefix(80))) }
    return plainText.map(PathStep.entry) ?? .key("values[\(position)]")
  }
}

extension ArchivedValue {
  /// Whether this is a dictionary, or an object of a class that is not Foundation's.
  var isRecord: Bool {
    switch content {
    case .dictionary: true
    case .fields: family == nil
    case .leaf, .list: false
    }
  }

  /// The keys of an object, or the keys of a dictionary that are strings.
  var keys: [String] {
    var keys: [String] = []
    _ = forEachKey { key, _ in keys.append(key) }
    return keys
  }

  /// Visits an object's fields, or a dictionary's values for strings. Returns how many there were.
  func forEachKey(_ body: (String, ArchivedValue) -> Void) -> Int {
    switch content {
    case .dictionary(let keys, let values):
      for (key, value) in zip(keys, values) {
        if let key = table.member(key).string { body(key, table.member(value)) }
      }
      return keys.count
    case .fields:
      let range = table.list[index].memberRange
      let count = range.count / 2
      var visited = 0
      for position in range.prefix(count) {
        guard let key = table.list.string(at: table.list.members[position]) else { continue }
        if key.utf8.first != UInt8(ascii: "$") {
          body(key, table.member(position + count))
        } else if key != "$class" {
          body(key.hasPrefix("$$") ? String(key.dropFirst()) : key, table.member(position + count))
        } else {
          continue
        }
        visited += 1
      }
      return visited
    case .leaf, .list: return 0
    }
  }
}

/// The keys that the hooks of one load have read, which are not carried to the next save.
final class KeyReadLog: Sendable {
  /// A task-local, since a hook reads through ``ArchivedValue``, which belongs to no load.
  @TaskLocal static var current: KeyReadLog?

  private let table: ObjectTable
  private let keys = Guarded<[Int: Set<String>]>([:])

  init(table: ObjectTable) { self.table = table }

  func add(_ key: String, of holder: ArchivedValue) {
    guard holder.table === table else { return }
    keys.withLock { _ = $0[holder.id, default: []].insert(key) }
  }

  func keys(of id: Int) -> Set<String> { keys.withLock { $0[id] ?? [] } }
}
