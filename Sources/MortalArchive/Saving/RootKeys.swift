/// What the root of each loaded file carries, when that root is a value and not an object.
///
/// A value has no identity to keep its unknown keys with, so they are kept with its file.
enum RootKeys {
  private struct Key: Hashable {
    let path: String
    let type: ObjectIdentifier

    /// A program may load a value, and save the optional variable that holds it.
    init(_ type: Any.Type, in queue: FileQueue) {
      path = queue.canonicalPath
      self.type = ObjectIdentifier((type as? any OptionalValue.Type)?.wrappedType ?? type)
    }
  }

  private static let carried = Lock<[Key: Carried]>([:])

  static func carried(by type: Any.Type, in queue: FileQueue) -> Carried? {
    carried.withLock { $0[Key(type, in: queue)] }
  }

  /// Builds the model in a file's document, and notes what its root carries.
  static func load<Root>(
    _ type: Root.Type, from document: ArchiveDocument, allowing classes: [AnyClass],
    in queue: FileQueue
  ) throws(ArchiveError) -> Root {
    let key = Key(type, in: queue)
    return try Loader.load(type, from: document.requireRoot(), allowing: classes) { root in
      carried.withLock { $0[key] = root }
    }
  }
}
