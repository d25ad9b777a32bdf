/// The values in a file that a save is about to replace.
///
/// A value that the file already holds is the file's own, however much it looks like a root that
/// was loaded from elsewhere.
struct ReplacedFile {
  private let carrier: Carrier
  private let digester: ValueDigester
  private var digests = Set<UInt64>()
  /// The keys of the structs that have an `id`, by the digest of the `id`.
  private var keysByIdentifier: [UInt64: Set<Set<String>>] = [:]

  /// Reads the file, once the earlier saves are finished. Returns `nil` if it is no archive.
  init?(_ queue: FileQueue, carrier: Carrier) {
    queue.finishAll()
    let file = ArchiveFile(path: queue.canonicalPath)
    guard let table = try? file.reading(ArchiveDocument.init(bytes:)).table else { return nil }
    let values = table.objects.indices.map { ArchivedValue(table: table, id: $0) }
    self.carrier = carrier
    let archive = Self.archive(of: values, in: table, carrier)
    digester = ValueDigester(archive: archive, carrier: carrier)
    for value in values where archive.objects[value.id] == nil {
      digests.insert(digester.digest(of: value))
      guard let identifier = digester.identifier(of: value) else { continue }
      keysByIdentifier[identifier, default: []].insert(Set(value.keys))
    }
  }

  /// Whether the file has an equal value, or a struct of the same kind with the same `id`.
  func holds(valueAt position: Int) -> Bool {
    if digests.contains(digester.digest(at: position)) { return true }
    guard let identifier = digester.identifier(at: position),
      let node = carrier.snapshot.node(at: position)
    else { return false }
    // An older version wrote fewer keys, and a newer one more.
    let keys = Set(carrier.snapshot.entries(of: node).map(\.key))
    let candidates = keysByIdentifier[identifier] ?? []
    return candidates.contains { $0.isSubset(of: keys) || $0.isSuperset(of: keys) }
  }

  /// Describes a file that was not loaded, so that its digests compare with the snapshot's.
  private static func archive(of values: [ArchivedValue], in table: ObjectTable, _ carrier: Carrier)
    -> SourceArchive
  {
    let fallbacks = Set(carrier.fallbacks.keys.map { carrier.snapshot.members[$0].digest })
    var leftovers = Leftovers()
    var objects: [Int: SourceArchive.LoadedObject] = [:]
    for value in values {
      if let leaf = value.leaf, fallbacks.contains(leaf.digest) {
        leftovers.unknownCases.insert(value.id)
      } else if value.classNumber != nil, value.family == nil {
        objects[value.id] = SourceArchive.LoadedObject(object: nil, wasInModel: false)
      }
    }
    return SourceArchive(
      table: table, leftovers: leftovers, objects: objects, structEntries: [:], addedKeys: [],
      affected: [])
  }
}
