/// Finds the parts of a keyed archive in a property list, and takes off Foundation's wrapping.
struct ObjectTableBuilder {
  private typealias Index = PropertyList.Index

  /// The list, with the members of collections that Foundation stores under numbered keys added.
  private(set) var list: PropertyList
  private(set) var objects: [ObjectTable.Object]
  private(set) var classes: [ObjectTable.Class] = []
  let topEntries: Range<Int>

  private var classNumbers: [Int: Int32] = [:]
  /// Strings that are stored as bytes, so that many objects with the same bytes share one.
  private var texts: [Index: String] = [:]

  init(_ list: PropertyList) throws(ArchiveError) {
    let objectsValue = list.value(for: "$objects", in: list.root).map { list[$0] }
    let topValue = list.value(for: "$top", in: list.root).map { list[$0] }
    guard objectsValue != nil || topValue != nil else {
      throw ArchiveError(
        .notAnArchive, "this is a plain property list, not a keyed archive: it has no $objects")
    }
    guard case .array(let range) = objectsValue, case .dictionary(let top) = topValue else {
      throw ArchiveError(.damaged, "$objects or $top is missing, or is not a container")
    }
    self.list = list
    topEntries = top
    objects = list.members[range].map { .init(index: $0, content: .init(list[$0])) }
  }

  /// Reads every object, also after a fault, so that the way to the first fault can be named.
  mutating func readObjects() -> (error: ArchiveError, object: Int)? {
    var fault: (ArchiveError, Int)?
    for number in objects.indices {
      do { try readObject(number) } catch { fault = fault ?? (error, number) }
    }
    return fault
  }

  private mutating func readObject(_ number: Int) throws(ArchiveError) {
    let index = objects[number].index
    switch list[index] {
    // An object that was only weakly referenced leaves this string in its place.
    case .string("$null"): objects[number].content = .leaf(.null)
    case .reference: throw ArchiveError(.damaged, "object \(number) is itself a reference")
    case .dictionary:
      guard let reference = list.value(for: "$class", in: index) else { return }
      let classNumber = try readClass(reference)
      objects[number].classNumber = classNumber
      objects[number].content = .fields
      guard let family = classes[Int(classNumber)].family else { return }
      if let content = try content(of: index, in: family) { objects[number].content = content }
    default: break
    }
  }

  private mutating func readClass(_ reference: Index) throws(ArchiveError) -> Int32 {
    guard case .reference(let number) = list[reference], number < objects.count else {
      throw ArchiveError(.damaged, "the reference to the object's class is out of range")
    }
    if let known = classNumbers[number] { return known }
    let description = objects[number].index
    guard let name = list.value(for: "$classname", in: description).flatMap(list.string) else {
      throw ArchiveError(.damaged, "the object's class, object \(number), has no name")
    }
    let ancestors =
      list.value(for: "$classes", in: description).map { list.members[list[$0].memberRange] } ?? []
    let family = ([name] + ancestors.compactMap(list.string)).lazy.compactMap(FoundationFamily.init)
    classNumbers[number] = Int32(classes.count)
    classes.append(ObjectTable.Class(name: name, index: description, family: family.first))
    return Int32(classes.count - 1)
  }

  /// Returns `nil` for an object that is best shown by its fields.
  private mutating func content(of object: Index, in family: FoundationFamily)
    throws(ArchiveError) -> ObjectTable.Content?
  {
    switch family {
    case .null: return .leaf(.null)
    case .list: return .list(try collection("NS.object", of: object))
    case .dictionary:
      return try pairs(collection("NS.key", of: object), collection("NS.object", of: object))
    case .countedSet:
      return try pairs(numberedValues("NS.object", object), numberedValues("NS.count", object))
    case .string:
      guard let index = list.value(for: "NS.bytes", in: object), case .data(let bytes) = list[index]
      else {
        return if case .string(let text) = field("NS.string", of: object) {
          .leaf(.string(text))
        } else { nil }
      }
      if texts[index] == nil { texts[index] = String(decoding: bytes, as: UTF8.self) }
      return texts[index].map { .leaf(.string($0)) }
    case .data:
      let value = field("NS.data", of: object) ?? field("NS.bytes", of: object)
      return if case .data(let data) = value { .leaf(.data(data)) } else { nil }
    case .date: return field("NS.time", of: object)?.double.map { .leaf(.date($0)) }
    case .number:
      let values = ["NS.intval", "NS.dblval", "NS.boolval"].compactMap { field($0, of: object) }
      return values.first { $0.double != nil || $0.bool != nil }.map { .leaf($0) }
    case .url, .uuid, .decimal: return nil
    }
  }

  private func pairs(_ keys: Range<Int>, _ values: Range<Int>) throws(ArchiveError)
    -> ObjectTable.Content
  {
    guard keys.count == values.count else {
      throw ArchiveError(
        .damaged, "the counts of keys (\(keys.count)) and values (\(values.count)) differ")
    }
    return .dictionary(keys: keys, values: values)
  }

  private func field(_ key: String, of object: Index) -> PropertyList.Value? {
    guard let value = list.value(for: key, in: object).map({ list[$0] }) else { return nil }
    guard case .reference(let number) = value, number < objects.count else { return value }
    return list[objects[number].index]
  }

  /// The array under the key `noun` + "s", or else the values of `noun`.0, `noun`.1 and so on.
  private mutating func collection(_ noun: String, of object: Index) throws(ArchiveError) -> Range<
    Int
  > {
    guard let index = list.value(for: noun + "s", in: object) else {
      return try numberedValues(noun + ".", object)
    }
    guard case .array(let range) = list[index] else {
      throw ArchiveError(.damaged, "\(noun)s is not an array")
    }
    return range
  }

  /// Lines up the values of the keys `prefix` 0, `prefix` 1 and so on.
  private mutating func numberedValues(_ prefix: String, _ object: Index) throws(ArchiveError)
    -> Range<Int>
  {
    var numbered: [(number: Int, value: Index)] = []
    for (key, value) in list.entries(list[object].memberRange) {
      guard key.utf8.count < 32, key.hasPrefix(prefix) else { continue }
      if let number = Int(key.dropFirst(prefix.count)) { numbered.append((number, value)) }
    }
    numbered.sort { $0.number < $1.number }
    guard numbered.lazy.map(\.number).elementsEqual(numbered.indices) else {
      throw ArchiveError(.damaged, "a numbered key of the collection is missing or out of range")
    }
    let start = list.members.count
    list.members += numbered.map(\.value)
    return start..<list.members.count
  }
}
