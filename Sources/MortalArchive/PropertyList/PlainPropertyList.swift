/// A property list that is not an archive, for those who need a few strings from its top.
package struct PlainPropertyList {
  private let list: PropertyList

  package init(bytes: [UInt8]) throws(ArchiveError) { list = try PropertyList.read(bytes).0 }

  /// The string under a key of the root dictionary.
  package func string(for key: String) -> String? {
    list.value(for: key, in: list.root).flatMap(list.string)
  }

  /// The strings in the dictionary under a key of the root dictionary.
  package func strings(for key: String) -> [(key: String, value: String)]? {
    guard let index = list.value(for: key, in: list.root), case .dictionary(let range) = list[index]
    else { return nil }
    return list.entries(range).compactMap { key, value in list.string(at: value).map { (key, $0) } }
  }
}
