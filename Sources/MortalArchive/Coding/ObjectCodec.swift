/// A reference to an archivable object, whose type is a class or an existential.
final class ObjectCodec<Value>: Codec<Value> {
  private let declared: Layout?
  private let accepts: (AnyClass) -> Bool
  /// What each class of the file has been taken for, by its number.
  private var matches: [Int: ClassFinder.Match] = [:]

  init(declared: Layout?, accepts: @escaping (AnyClass) -> Bool) {
    self.declared = declared
    self.accepts = accepts
  }

  override var isNode: Bool { true }
  override var hasNodes: Bool { true }
  override var isObject: Bool { true }
  override var hashesByModelCode: Bool { true }

  override func encode(_ value: Value, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    try writer.add(object: object(value), probably: declared)
  }

  override func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    guard let number = archived.classNumber else { throw mismatch(archived) }
    guard archived.family == nil else {
      // This is how the class was stored while it was only `Codable`.
      guard archived.family == .dictionary, let declared else { throw mismatch(archived) }
      return loader.need(object: archived, as: declared)
    }
    if let match = matches[number] { return loader.need(object: archived, as: match) }
    guard let match = try loader.classes.find(archived, declared: declared, as: Value.self, accepts)
    else { throw mismatch(archived) }
    matches[number] = match
    loader.need(object: archived, as: match)
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Value
  {
    guard let object = loader.object(for: archived) else { throw mismatch(archived) }
    return Swift.type(of: object) == Value.self
      ? Instance.unwrap(object) : try cast(object, archived)
  }

  @inline(never) private func cast(_ object: AnyObject, _ archived: ArchivedValue)
    throws(ArchiveError) -> Value
  {
    guard let value = object as? Value else { throw mismatch(archived) }
    return value
  }

  override func collect(_ value: Value, with releaser: Releaser) {
    releaser.add(object: object(value))
  }

  private func object(_ value: Value) -> AnyObject {
    declared == nil ? value as AnyObject : Instance.wrap(value)
  }
}
