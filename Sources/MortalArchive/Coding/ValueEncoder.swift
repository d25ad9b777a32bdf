/// Gathers what one `Codable` value encodes: a single value, a dictionary or an array.
final class ValueEncoder: Encoder, SingleValueEncodingContainer {
  let codingPath: [any CodingKey]
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  private let writer: SnapshotWriter
  private var single: Snapshot.Value?
  private var keyed: [String: ValueEncoder] = [:]
  private var unkeyed: [ValueEncoder]?
  /// The keys that `encodeIfPresent` left out. They stay out of the dictionary, where a decoder
  /// would see them, and are listed with its class.
  private var nilKeys = Set<String>()

  init(writer: SnapshotWriter, codingPath: [any CodingKey]) {
    self.writer = writer
    self.codingPath = codingPath
  }

  func finish() -> Snapshot.Value {
    if let single { return single }
    if let unkeyed { return writer.add(.array, unkeyed.map { $0.finish() }) }
    let omitted = nilKeys.subtracting(keyed.keys).sorted()
    let shape =
      omitted.isEmpty
      ? Shape.codableStruct : writer.shapePool.shared(Shape(struct: .dictionary, nilKeys: omitted))
    return writer.add(shape, keyed.flatMap { [.string($0.key), $0.value.finish()] })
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

    // The protocol has a requirement for each of these types, whose default does nothing for nil.
    func encodeIfPresent(_ value: Bool?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: String?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: Double?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: Float?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: Int?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: Int8?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: Int16?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: Int32?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: Int64?, forKey key: Key) throws { try write(value, key) }
    @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
    func encodeIfPresent(_ value: Int128?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: UInt?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: UInt8?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: UInt16?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: UInt32?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: UInt64?, forKey key: Key) throws { try write(value, key) }
    @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
    func encodeIfPresent(_ value: UInt128?, forKey key: Key) throws { try write(value, key) }
    func encodeIfPresent(_ value: (some Encodable)?, forKey key: Key) throws {
      try write(value, key)
    }

    private func write(_ value: (some Encodable)?, _ key: Key) throws {
      if let value {
        try encode(value, forKey: key)
      } else {
        encoder.nilKeys.insert(key.stringValue)
      }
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
