/// Gives each string of an archive a form that a format can hold. Every object keeps its number.
///
/// XML 1.0 cannot hold most control characters, not even as `&#7;`. A string that has them becomes
/// an `NSString` object with the exact text in `NS.bytes`. Foundation on Linux traps on bytes alone,
/// so `NS.string` has the nearest text that XML can hold.
struct StringRewriter {
  private typealias Index = PropertyList.Index

  private static let bytesKey = "NS.bytes"
  private static let textKey = "NS.string"

  private let table: ObjectTable
  private var list: PropertyList
  /// The entries of `$objects`.
  private var objects: [Index]
  private var stringClass: Index?

  static func list(of table: ObjectTable, for format: Archive.Format) -> PropertyList {
    var rewriter = Self(table: table, list: table.list, objects: table.objects.map(\.index))
    if format == .xml { rewriter.storeBytes() } else { rewriter.restoreTexts() }
    return rewriter.finish()
  }

  private mutating func storeBytes() {
    for (number, object) in table.objects.enumerated() {
      guard case .leaf(.string(let text)) = object.content, !XMLPlistWriter.canHold(text) else {
        continue
      }
      let nearest = text.unicodeScalars.map { XMLPlistWriter.canHold($0) ? $0 : "\u{fffd}" }
      var fields = [
        Self.bytesKey: add(.data(Data(text.utf8))),
        Self.textKey: add(.string(String(String.UnicodeScalarView(nearest)))),
      ]
      if object.classNumber == nil { fields["$class"] = referenceToStringClass() }
      replace(number, setting: fields)
    }
  }

  /// Foundation reads only `NS.string`, which can have the exact text again in a binary file.
  private mutating func restoreTexts() {
    // Many objects may share their bytes, and must then share their text.
    var texts: [Index: Index] = [:]
    for (number, object) in table.objects.enumerated() {
      guard case .leaf(.string(let text)) = object.content,
        let bytes = list.value(for: Self.bytesKey, in: object.index),
        list.value(for: Self.textKey, in: object.index) != nil
      else { continue }
      let exact = texts[bytes] ?? add(.string(text))
      texts[bytes] = exact
      replace(number, setting: [Self.textKey: exact])
    }
  }

  private mutating func replace(_ number: Int, setting fields: [String: Index]) {
    let old = list.entries(list[objects[number]].memberRange)
    let merged = fields.merging(old.map { ($0.key, $0.value) }) { new, _ in new }
    let object = add(dictionary: merged)
    objects[number] = object
  }

  private mutating func referenceToStringClass() -> Index {
    if let stringClass { return stringClass }
    let names = ["NSString", "NSObject"].map { add(.string($0)) }
    let ancestors = add(.array(add(members: names)))
    let description = add(dictionary: ["$classname": names[0], "$classes": ancestors])
    let reference = add(.reference(objects.count))
    objects.append(description)
    stringClass = reference
    return reference
  }

  private mutating func finish() -> PropertyList {
    guard list.values.count > table.list.values.count,
      let index = list.value(for: "$objects", in: list.root)
    else { return list }
    let members = add(members: objects)
    list.values[Int(index)] = .array(members)
    return list
  }

  private mutating func add(dictionary: [String: Index]) -> Index {
    let entries = dictionary.sorted { $0.key < $1.key }
    let keys = entries.map { add(.string($0.key)) }
    return add(.dictionary(add(members: keys + entries.map(\.value))))
  }

  private mutating func add(members: [Index]) -> Range<Int> {
    let start = list.members.count
    list.members += members
    return start..<list.members.count
  }

  private mutating func add(_ value: PropertyList.Value) -> Index {
    list.values.append(value)
    return Index(list.values.count - 1)
  }
}
