/// Saves and loads graphs of objects, with cycles and at any depth, as keyed archives.
///
/// The root may be of any type that a property of an `@Archivable` class may have. Each function
/// does all its work on the calling thread, in constant stack. See ``ArchiveStore`` for another way.
public enum Archive {
  /// The two forms of a keyed archive. Reading needs no format: it is told from the contents.
  public struct Format: Hashable, Sendable, CustomStringConvertible {
    public static let binary = Format(description: "binary")
    public static let xml = Format(description: "xml")

    public let description: String
  }

  /// The archive of `root` and of all that it strongly refers to.
  public static func encode<Root>(_ root: Root, format: Format = .binary) throws(ArchiveError)
    -> Data
  {
    Data(try KeyedArchiveWriter.bytes(of: SnapshotWriter.snapshot(of: root), as: format))
  }

  /// Builds the model in an archive. If that fails, none of its objects stays alive.
  ///
  /// An object becomes the class that its property declares, or a subclass of that.
  /// `classes` lists the subclasses that cannot be found by name, such as generic ones.
  public static func decode<Root>(
    _ type: Root.Type, from data: Data, allowing classes: [AnyClass] = []
  ) throws(ArchiveError) -> Root {
    try ArchiveDocument(data: data).decodeRoot(type, allowing: classes)
  }

  /// Replaces a file with the archive of `root`, and returns once that is on the disk.
  ///
  /// Whatever goes wrong, even a crash, the file holds either the old archive or the new one.
  public static func save<Root>(_ root: Root, to url: URL, format: Format = .binary)
    throws(ArchiveError)
  {
    let file = try ArchiveFile(url)
    try file.replace(
      with: KeyedArchiveWriter.bytes(of: SnapshotWriter.snapshot(of: root), as: format))
  }

  /// Builds the model in a file, as ``decode(_:from:allowing:)`` does.
  public static func load<Root>(
    _ type: Root.Type, from url: URL, allowing classes: [AnyClass] = []
  ) throws(ArchiveError) -> Root {
    let document = try ArchiveDocument(contentsOf: url)
    return try ArchiveFile(url).naming { () throws(ArchiveError) in
      try document.decodeRoot(type, allowing: classes)
    }
  }

  /// Sets `root` to nil and frees what only it kept, in constant stack.
  ///
  /// ARC recurses, and overflows the stack on a graph some thousands deep. This changes no object:
  /// what is still in use, or in a strong cycle, stays as it is.
  public static func release<Root>(_ root: inout Root?) { Releaser(taking: &root).release() }

  /// Sets `root` to nil and frees its model in constant stack, even if that has strong cycles.
  ///
  /// It empties the archived variables that hold objects, in every object that `root` owns, so
  /// none of them may be used afterwards.
  public static func dismantle<Root>(_ root: inout Root?) {
    let releaser = Releaser(taking: &root)
    releaser.openCycles()
    releaser.release()
  }

  /// Opens the strong cycles of a model that is held by a constant.
  ///
  /// The variables that hold objects are emptied, as above. What `root` keeps through its `let`
  /// properties is freed by ARC, with `root`.
  public static func dismantle<Root>(_ root: Root) {
    var copy = Optional(root)
    dismantle(&copy)
  }
}

extension ArchiveDocument {
  func decodeRoot<Root>(_ type: Root.Type, allowing classes: [AnyClass]) throws(ArchiveError)
    -> Root
  {
    guard let root else {
      let keys = top.map(\.key).joined(separator: ", ")
      throw ArchiveError(
        .mismatch, "the archive has no root, only [\(keys)]; decode one from ArchiveDocument.top")
    }
    return try root.decode(type, allowing: classes)
  }
}

extension ArchivedValue {
  /// Builds a model from this value alone. Its objects are new, and shared with no other load.
  public func decode<Value>(_ type: Value.Type, allowing classes: [AnyClass] = [])
    throws(ArchiveError) -> Value
  {
    try Loader.load(type, from: self, allowing: classes)
  }
}
