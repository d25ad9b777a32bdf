/// A `Codable` value. Its code recurses and hides what it holds, so it has a limit of depth.
final class CodableCodec<Value>: Codec<Value> {
  /// Whether Foundation has a class of its own for the type, as it has `NSValue` for a point.
  private let hasFoundationForm = FoundationValue.hasClass(for: Value.self)

  override var refusesNil: Bool { false }
  override var hashesByModelCode: Bool { true }
  override var blank: Value? { firstCase(of: Value.self) }

  override func encode(_ value: Value, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    if Value.self == TimeZone.self { try FoundationValue.checkTimeZone(value) }
    if hasFoundationForm, writer.boxesNumbers, !writer.nesting.isInsideValue {
      return try writer.add(untyped: value)
    }
    guard let encodable = value as? any Encodable else { throw notCodable }
    if Value.self is AnyClass {
      try writer.check(codableObject: Instance.wrap(value), declared: Value.self)
    }
    let encoder = ValueEncoder(writer: writer, codingPath: writer.nesting.path)
    try writer.nesting.run { try encodable.encode(to: encoder) }
    let encoded = encoder.finish()
    if !writer.nesting.isInsideValue { writer.trial.add(encoded, as: Value.self, at: writer.place) }
    return writer.noting(encoded, as: Value.self)
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Value
  {
    if hasFoundationForm, let value = FoundationValue.read(archived) {
      guard let typed = FoundationValue.converting(value, to: Value.self) else {
        throw mismatch(archived)
      }
      return typed
    }
    guard let type = Value.self as? any Decodable.Type else { throw notCodable }
    let decoder = ValueDecoder(loader: loader, archived: archived, codingPath: loader.nesting.path)
    guard let value = try loader.nesting.run({ try type.init(from: decoder) }) as? Value else {
      throw mismatch(archived)
    }
    if loader.leftovers.codableKeys[archived.id]?.unknown.isEmpty == false {
      try reviewUnknownKeys(of: value, in: archived, with: loader)
    }
    return value
  }

  /// A type may write keys that it never reads. Those are not unknown to it.
  private func reviewUnknownKeys(of value: Value, in archived: ArchivedValue, with loader: Loader)
    throws(ArchiveError)
  {
    var written = Set<String>()
    if let snapshot = SnapshotWriter.shallowSnapshot(of: value, with: self),
      let root = snapshot.node(at: Snapshot.rootPosition)
    {
      written = Set(snapshot.entries(of: root).map(\.key))
    }
    loader.leftovers.noteCodableKeys(of: archived, isKnown: written.contains)
    if let keys = loader.leftovers.codableKeys[archived.id], !keys.hasKnownKey {
      throw .noKeyInCommon(with: Value.self, found: keys.unknown)
    }
  }

  private var notCodable: ArchiveError {
    ArchiveError(.unsupported, "\(Value.self) is not Codable")
  }
}
