/// What the root of each loaded file carries, when that root is a value and not an object.
///
/// A value has no identity to keep its unknown keys with, so they are kept with its file.
enum RootKeys {
  private struct Key: Hashable {
    let path: String
    let type: ObjectIdentifier
  }

  private static let carried = Lock<[Key: Carried]>([:])

  static func carried(by type: Any.Type, in queue: FileQueue) -> Carried? {
    carried.withLock { $0[Key(path: queue.canonicalPath, type: ObjectIdentifier(type))] }
  }

  /// Builds the model in a file's document, and notes what its root carries.
  static func load<Root>(
    _ type: Root.Type, from document: ArchiveDocument, allowing classes: [AnyClass],
    in queue: FileQueue
  ) throws(ArchiveError) -> Root {
    let key = Key(path: queue.canonicalPath, type: ObjectIdentifier(type))
    return try Loader.load(type, from: document.requireRoot(), allowing: classes) { root in
      carried.withLock { $0[key] = root }
    }
  }
}
