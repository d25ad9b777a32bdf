/// An archive's `$objects`, checked, with what each one holds worked out.
final class ObjectTable: Sendable {
  /// What a value holds, once Foundation's wrapping is taken off. Ranges are in `list.members`.
  enum Content: Sendable {
    case leaf(PropertyList.Value)
    case list(Range<Int>)
    case dictionary(keys: Range<Int>, values: Range<Int>)
    case fields
  }

  struct Object: Sendable {
    let index: PropertyList.Index
    /// A position in `classes`.
    var classNumber: Int32?
    var content: Content
  }

  struct Class: Sendable {
    let name: String
    /// Where its description is in the property list.
    let index: PropertyList.Index
    /// The class of Foundation that it is or descends from.
    let family: FoundationFamily?
  }

  let list: PropertyList
  let objects: [Object]
  let classes: [Class]
  /// The most bytes of XML or text that may be made of the file, whose values may be shared.
  let largestRendering: Int

  private let topEntries: Range<Int>

  init(_ list: PropertyList, fileSize: Int) throws(ArchiveError) {
    var builder = try ObjectTableBuilder(list)
    let fault = builder.readObjects()
    self.list = builder.list
    objects = builder.objects
    classes = builder.classes
    topEntries = builder.topEntries
    largestRendering = (64 << 20) + 200 * fileSize
    if let fault { throw locating(fault.error, in: object(fault.object)) }
    try checkReferences()
  }

  var top: [(key: String, value: ArchivedValue)] {
    list.entries(topEntries).map { ($0.key, value(at: $0.value)) }.sorted { $0.key < $1.key }
  }

  var root: ArchivedValue? {
    let top = top
    return top.count == 1 ? top[0].value : top.first { $0.key == "root" }?.value
  }

  var classNames: [String] {
    Set(objects.compactMap { list.value(for: "$classname", in: $0.index).flatMap(list.string) })
      .sorted()
  }

  /// The value at a position of the property list, or the object that it refers to.
  func value(at index: PropertyList.Index) -> ArchivedValue {
    guard case .reference(let number) = list[index], number < objects.count else {
      return ArchivedValue(table: self, id: objects.count + Int(index))
    }
    return object(number)
  }

  func member(_ position: Int) -> ArchivedValue { value(at: list.members[position]) }

  /// Puts the way to `holder` in front of the error's path.
  func locating(_ error: ArchiveError, in holder: ArchivedValue) -> ArchiveError {
    let starts = root.map { [(PathStep.none, $0.id)] } ?? top.map { (.key($0.key), $0.value.id) }
    return error.inside(
      PathStep.path(from: starts, to: holder.id) {
        object($0).children.map { ($0.step, $0.value.id) }
      })
  }

  private func object(_ number: Int) -> ArchivedValue { ArchivedValue(table: self, id: number) }

  private func checkReferences() throws(ArchiveError) {
    for index in list.values.indices {
      guard case .reference(let number) = list.values[index], number >= objects.count else {
        continue
      }
      let message = "the reference to object \(number) is out of range: there are \(objects.count)"
      throw locating(ArchiveError(.damaged, message), in: value(at: PropertyList.Index(index)))
    }
  }
}

extension ObjectTable.Content {
  /// What a value of the property list holds when it has no class.
  init(_ value: PropertyList.Value) {
    switch value {
    case .array(let range): self = .list(range)
    case .dictionary(let range):
      self = .dictionary(keys: range.prefix(range.count / 2), values: range.suffix(range.count / 2))
    default: self = .leaf(value)
    }
  }
}

/// The classes of Foundation that are read as plain values, grouped by how they are stored.
enum FoundationFamily: Sendable {
  case null, list, dictionary, countedSet, string, data, date, number, url, uuid, decimal

  init?(className: String) {
    switch className {
    case "NSNull": self = .null
    case "NSArray", "NSMutableArray", "NSSet", "NSMutableSet", "NSOrderedSet",
      "NSMutableOrderedSet":
      self = .list
    case "NSDictionary", "NSMutableDictionary": self = .dictionary
    case "NSCountedSet": self = .countedSet
    case "NSString", "NSMutableString": self = .string
    case "NSData", "NSMutableData": self = .data
    case "NSDate": self = .date
    case "NSNumber": self = .number
    case "NSURL": self = .url
    case "NSUUID": self = .uuid
    case "NSDecimalNumber", "NSDecimalNumberPlaceholder": self = .decimal
    default: return nil
    }
  }
}
