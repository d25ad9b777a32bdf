/// Gathers what one `Codable` value encodes: a single value, a dictionary or an array.
final class ValueEncoder: Encoder, SingleValueEncodingContainer {
  let codingPath: [any CodingKey]
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  private let writer: SnapshotWriter
  private var single: Snapshot.Value?
  private var keyed: [String: ValueEncoder] = [:]
  private var unkeyed: [ValueEncoder]?

  init(writer: SnapshotWriter, codingPath: [any CodingKey]) {
    (self.writer, self.codingPath) = (writer, codingPath)
  }

  func finish() -> Snapshot.Value {
    if let single { return single }
    if let unkeyed { return writer.add(.array, unkeyed.map { $0.finish() }) }
    return writer.add(.dictionary, keyed.flatMap { [.string($0.key), $0.value.finish()] })
  }

  func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
    KeyedEncodingContainer(Keyed(encoder: self))
  }

  func unkeyedContainer() -> any UnkeyedEncodingContainer {
    if unkeyed == nil { unkeyed = [] }
    return Unkeyed(encoder: self)
  }

  func singleValueContainer() -> any SingleValueEncodingContainer { self }

  func encodeNil() { single = .null }

  func encode<Value: Encodable>(_ value: Value) throws {
    let height = writer.stack.count
    writer.nesting.path = codingPath
    do throws(ArchiveError) {
      single = try writer.catalog.forCodable.codec(for: Value.self).encode(value, with: writer)
    } catch {
      // The value's own code may catch the error and go on.
      writer.stack.removeSubrange(height...)
      throw EncodingError.invalidValue(
        value,
        .init(codingPath: codingPath, debugDescription: error.message, underlyingError: error))
    }
  }

  private func child(_ key: some CodingKey) -> ValueEncoder {
    ValueEncoder(writer: writer, codingPath: codingPath + [key])
  }

  private struct Keyed<Key: CodingKey>: KeyedEncodingContainerProtocol {
    let encoder: ValueEncoder
    var codingPath: [any CodingKey] { encoder.codingPath }

    func encodeNil(forKey key: Key) { child(key).encodeNil() }

    func encode<Value: Encodable>(_ value: Value, forKey key: Key) throws {
      let child = encoder.child(key)
      try child.encode(value)
      encoder.keyed[key.stringValue] = child
    }

    func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type, forKey key: Key)
      -> KeyedEncodingContainer<Nested>
    {
      child(key).container(keyedBy: type)
    }

    func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer {
      child(key).unkeyedContainer()
    }
    func superEncoder() -> any Encoder { child(PlainKey.superclass) }
    func superEncoder(forKey key: Key) -> any Encoder { child(key) }

    private func child(_ key: some CodingKey) -> ValueEncoder {
      let child = encoder.keyed[key.stringValue] ?? encoder.child(key)
      encoder.keyed[key.stringValue] = child
      return child
    }
  }

  private struct Unkeyed: UnkeyedEncodingContainer {
    let encoder: ValueEncoder
    var codingPath: [any CodingKey] { encoder.codingPath }
    var count: Int { encoder.unkeyed?.count ?? 0 }

    func encodeNil() { next().encodeNil() }

    func encode<Value: Encodable>(_ value: Value) throws {
      let child = encoder.child(PlainKey(intValue: count))
      try child.encode(value)
      encoder.unkeyed?.append(child)
    }

    func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type) -> KeyedEncodingContainer<
      Nested
    > {
      next().container(keyedBy: type)
    }

    func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer { next().unkeyedContainer() }
    func superEncoder() -> any Encoder { next() }

    private func next() -> ValueEncoder {
      let child = encoder.child(PlainKey(intValue: count))
      encoder.unkeyed?.append(child)
      return child
    }
  }
}
