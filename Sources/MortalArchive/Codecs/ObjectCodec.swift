/// A reference to an object, whose type is a class or an existential.
final class ObjectCodec<Value>: Codec<Value> {
  private let declared: Layout?
  private let accepts: (AnyClass) -> Bool
  /// What each class of the file has been taken for, by its number.
  private var layouts: [Int: Layout] = [:]

  init(declared: Layout?, accepts: @escaping (AnyClass) -> Bool) {
    (self.declared, self.accepts) = (declared, accepts)
  }

  override var hasNodes: Bool { true }
  override var isObject: Bool { true }

  override func encode(_ value: Value, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    try writer.add(object: object(value), probably: declared)
  }

  override func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    guard let number = archived.classNumber, archived.family == nil else {
      throw mismatch(archived)
    }
    if let layout = layouts[number] { return loader.need(object: archived, as: layout) }
    guard let type = try loader.classes.find(archived, declared: declared, as: Value.self, accepts)
    else {
      throw mismatch(archived)
    }
    let layout = try loader.catalog.linkedLayout(of: type)
    layouts[number] = layout
    loader.need(object: archived, as: layout)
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
