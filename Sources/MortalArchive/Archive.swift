// `Archive` is declared with its `Format`, which the lowest layer needs.
extension Archive {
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
    let root = try ArchiveDocument(data: data).requireRoot()
    return try Loader.load(type, from: root, allowing: classes) { carried throws(ArchiveError) in
      guard let carried else { return }
      try carried.refuseUnknownKeys()
      RootKeys.noteDecoding(of: type, from: data, carrying: carried)
    }
  }

  /// Replaces a file with the archive of `root`, and returns once that is on the disk.
  ///
  /// Whatever goes wrong, even a crash, the file holds either the old archive or the new one.
  /// The saves that stores have begun on the file are finished first.
  public static func save<Root>(_ root: Root, to url: URL, format: Format = .binary)
    throws(ArchiveError)
  {
    let file = try ArchiveFile(url)
    let queue = FileQueue.of(file)
    let snapshot = try SnapshotWriter.snapshot(of: root, for: queue)
    let job = queue.add { () throws(ArchiveError) in
      let bytes = try KeyedArchiveWriter.bytes(of: snapshot, as: format)
      _ = try queue.replace(file, with: bytes, lastSeen: nil)
    }
    try job.finish()
  }

  /// Builds the model in a file, as ``decode(_:from:allowing:)`` does.
  ///
  /// The saves that stores have begun on the file are finished first.
  public static func load<Root>(
    _ type: Root.Type, from url: URL, allowing classes: [AnyClass] = []
  ) throws(ArchiveError) -> Root {
    let document = try ArchiveDocument(contentsOf: url)
    let file = try ArchiveFile(url)
    return try file.naming { () throws(ArchiveError) in
      try document.load(type, allowing: classes, in: FileQueue.of(file))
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
  /// Reads a file, once the saves that this process has begun on it are finished.
  public init(contentsOf url: URL) throws(ArchiveError) {
    let file = try ArchiveFile(url)
    FileQueue.of(file).finishAll()
    self = try file.reading(Self.init(bytes:))
  }

  /// Builds the model of a file's document, and notes what its root carries to the next save.
  func load<Root>(_ type: Root.Type, allowing classes: [AnyClass], in queue: FileQueue)
    throws(ArchiveError) -> Root
  {
    try Loader.load(type, from: requireRoot(), allowing: classes) { carried in
      RootKeys.noteLoad(of: type, in: queue, carrying: carried)
    }
  }

  fileprivate func requireRoot() throws(ArchiveError) -> ArchivedValue {
    guard let root else {
      let keys = top.map(\.key).joined(separator: ", ")
      throw ArchiveError(
        .mismatch, "the archive has no root, only [\(keys)]; decode one from ArchiveDocument.top")
    }
    return root
  }
}

extension ArchivedValue {
  /// Builds a model from this value alone. Its objects are new, and shared with no other load.
  ///
  /// A struct may read just some of the keys, as a view of the value does.
  public func decode<Value>(_ type: Value.Type, allowing classes: [AnyClass] = [])
    throws(ArchiveError) -> Value
  {
    try Loader.load(type, from: self, allowing: classes) { _ in }
  }
}
