/// A `Codable` value. Its code recurses and hides what it holds, so it has a limit of depth.
final class CodableCodec<Value>: Codec<Value> {
  override var refusesNil: Bool { false }
  override var blank: Value? { firstCase(of: Value.self) }

  override func encode(_ value: Value, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    guard let value = value as? any Encodable else { throw notCodable }
    let encoder = ValueEncoder(writer: writer, codingPath: writer.nesting.path)
    try writer.nesting.run { try value.encode(to: encoder) }
    return encoder.finish()
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Value
  {
    guard let type = Value.self as? any Decodable.Type else { throw notCodable }
    let decoder = ValueDecoder(loader: loader, archived: archived, codingPath: loader.nesting.path)
    guard let value = try loader.nesting.run({ try type.init(from: decoder) }) as? Value else {
      throw mismatch(archived)
    }
    return value
  }

  private var notCodable: ArchiveError {
    ArchiveError(.unsupported, "\(Value.self) is not Codable")
  }
}
