/// The `CodingKeys` of the program's types. The macro cannot see one that is in an extension.
enum CodingKeyTable {
  /// The key of each case of a type's `CodingKeys`, by the name of the case.
  static func keys(of owner: Any.Type) -> [String: String]? {
    func keys<Keys: CodingKey>(in type: Keys.Type) -> [String: String] {
      let pairs = LoadedTypes.cases(of: type).map { ($0.name, $0.value.stringValue) }
      return Dictionary(pairs) { first, _ in first }
    }
    guard owner is any Encodable.Type || owner is any Decodable.Type else { return nil }
    // Two private types may have one name, and then their keys cannot be told apart.
    guard let found = byName[TypeName.qualified(owner) + ".CodingKeys"], found.count == 1 else {
      return nil
    }
    return keys(in: found[0])
  }

  private static let byName = Dictionary(grouping: LoadedTypes.codingKeys) {
    TypeName.qualified($0)
  }
}
