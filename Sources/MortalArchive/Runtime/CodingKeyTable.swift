/// The `CodingKeys` of the program's types. The macro cannot see one that is in an extension.
enum CodingKeyTable {
  /// The key of each case of a class's or a struct's `CodingKeys`, by the name of the case.
  ///
  /// The raw values of a generic type's cases are out of reach, so there each key is the name.
  static func keys(of owner: Any.Type) -> [String: String]? {
    guard owner is any Encodable.Type || owner is any Decodable.Type,
      let descriptor = TypeDescriptor(of: owner).flatMap({ byOwner[$0] }),
      let names = descriptor.plainCaseNames
    else { return nil }
    guard let type = descriptor.type as? any CodingKey.Type else {
      return Dictionary(zip(names, names)) { first, _ in first }
    }
    return Dictionary(zip(names, keys(in: type, count: names.count))) { first, _ in first }
  }

  /// An enum with no associated values is the number of its case, in as few bytes as that takes.
  private static func keys<Keys: CodingKey>(in type: Keys.Type, count: Int) -> [String] {
    (0..<count).map { number in
      withUnsafeBytes(of: number.littleEndian) { $0.load(as: type) }.stringValue
    }
  }

  private static let byOwner: [TypeDescriptor: TypeDescriptor] = {
    let all = LoadedTypes.descriptors().filter { $0.kind == .enum && $0.isNamed("CodingKeys") }
    let pairs = all.compactMap { keys in keys.enclosingType.map { ($0, keys) } }
    return Dictionary(pairs) { first, _ in first }
  }()
}
