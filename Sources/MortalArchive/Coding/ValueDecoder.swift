/// Shows one archived value to a `Decodable` type, with the errors that such types expect.
struct ValueDecoder: Decoder, SingleValueDecodingContainer {
  let loader: Loader
  let archived: ArchivedValue
  let codingPath: [any CodingKey]
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
    guard archived.isRecord else { throw expected("a dictionary", [String: ArchivedValue].self) }
    var values: [String: ArchivedValue] = [:]
    try spend(archived.forEachKey { values[$0] = $1 })
    var renamed: [String: String] = [:]
    for key in values.keys.filter({ Key(stringValue: $0) == nil }) {
      let formerKeys = loader.formerKeys(of: key, in: archived)
      guard let former = formerKeys.first(where: { Key(stringValue: $0) != nil }) else { continue }
      values[former] = values[key]
      renamed[key] = former
      loader.leftovers.codableRenames[archived.id, default: [:]][key] = former
    }
    loader.leftovers.noteCodableKeys(of: archived) { Key(stringValue: renamed[$0] ?? $0) != nil }
    return KeyedDecodingContainer(Keyed(decoder: self, values: values))
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    guard case .list(let range) = archived.content else {
      throw expected("an array", [ArchivedValue].self)
    }
    try spend(range.count)
    return Unkeyed(decoder: self, count: range.count)
  }

  func singleValueContainer() -> any SingleValueDecodingContainer { self }

  func decodeNil() -> Bool { archived.isNil }

  func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    loader.nesting.path = codingPath
    do throws(ArchiveError) {
      return try loader.catalog.forCodable.codec(for: type).decode(archived, with: loader)
    } catch {
      if error.code == .tooLarge, loader.nesting.failure == nil { loader.nesting.failure = error }
      throw wrap(error, type)
    }
  }

  private func spend(_ count: Int) throws(ArchiveError) {
    // Containers can nest without a new value beginning, and a file can make them loop.
    try loader.nesting.check(depth: codingPath.count / 4)
    do { try loader.spend(count + 1) } catch {
      loader.nesting.failure = error
      throw error
    }
  }

  private func expected(_ kind: String, _ type: Any.Type) -> DecodingError {
    wrap(ArchiveError(.mismatch, "expected \(kind), found \(archived.kindName)"), type)
  }

  private func wrap(_ error: ArchiveError, _ type: Any.Type) -> DecodingError {
    let context = DecodingError.Context(
      codingPath: codingPath, debugDescription: error.message, underlyingError: error)
    return archived.isNil ? .valueNotFound(type, context) : .typeMismatch(type, context)
  }

  private func child(_ value: ArchivedValue?, at key: some CodingKey) throws -> ValueDecoder {
    guard let value else {
      throw DecodingError.keyNotFound(
        key, .init(codingPath: codingPath, debugDescription: "no such key"))
    }
    return ValueDecoder(loader: loader, archived: value, codingPath: codingPath + [key])
  }

  private struct Keyed<Key: CodingKey>: KeyedDecodingContainerProtocol {
    let decoder: ValueDecoder
    let values: [String: ArchivedValue]
    var codingPath: [any CodingKey] { decoder.codingPath }
    var allKeys: [Key] { values.keys.sorted().compactMap(Key.init(stringValue:)) }

    func contains(_ key: Key) -> Bool { values[key.stringValue] != nil }
    func decodeNil(forKey key: Key) throws -> Bool { try child(key).decodeNil() }

    func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
      try child(key).decode(type)
    }

    func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type, forKey key: Key) throws
      -> KeyedDecodingContainer<Nested>
    {
      try child(key).container(keyedBy: type)
    }

    func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
      try child(key).unkeyedContainer()
    }
    func superDecoder() throws -> any Decoder { try child(PlainKey.superclass) }
    func superDecoder(forKey key: Key) throws -> any Decoder { try child(key) }

    private func child(_ key: some CodingKey) throws -> ValueDecoder {
      try decoder.child(values[key.stringValue], at: key)
    }
  }

  private struct Unkeyed: UnkeyedDecodingContainer {
    let decoder: ValueDecoder
    let count: Int?
    var currentIndex = 0
    var codingPath: [any CodingKey] { decoder.codingPath }
    var isAtEnd: Bool { currentIndex == count }

    mutating func decodeNil() throws -> Bool {
      let isNil = try current().decodeNil()
      if isNil { currentIndex += 1 }
      return isNil
    }

    mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
      try take { try $0.decode(type) }
    }

    mutating func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type) throws
      -> KeyedDecodingContainer<Nested>
    {
      try take { try $0.container(keyedBy: type) }
    }

    mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer {
      try take { try $0.unkeyedContainer() }
    }
    mutating func superDecoder() throws -> any Decoder { try take { $0 } }

    private func current() throws -> ValueDecoder {
      guard !isAtEnd else {
        throw DecodingError.valueNotFound(
          ArchivedValue.self,
          .init(codingPath: codingPath, debugDescription: "the array is too short"))
      }
      return try decoder.child(decoder.archived[currentIndex], at: PlainKey(intValue: currentIndex))
    }

    /// Moves on only if `read` succeeds, so that another type can be tried.
    private mutating func take<Result>(_ read: (ValueDecoder) throws -> Result) throws -> Result {
      let result = try read(current())
      currentIndex += 1
      return result
    }
  }
}
