/// An archive that a model was loaded from, kept because the model has no place for parts of it.
///
/// It owns no object of the model. It is safe to share, since nothing changes it once it is made
/// and the objects are only compared by their addresses.
final class SourceArchive: @unchecked Sendable {
  typealias Entry = (key: String, value: ArchivedValue)

  struct LoadedObject {
    weak var object: AnyObject?
    /// Whether the model held it, so that it counts as deleted when the model no longer does.
    let wasInModel: Bool
  }

  let table: ObjectTable
  let leftovers: Leftovers
  /// The objects that were loaded, by their ids in the archive.
  let objects: [Int: LoadedObject]
  /// The properties that each archivable struct loaded, under their present keys.
  let structEntries: [Int: [Entry]]
  /// The keys that an archivable struct has, and that the archive lacked.
  let addedKeys: Set<String>
  /// The values that are leftovers, and the structs and collections that contain one. An object
  /// carries its own leftovers, so the values that hold the object are not affected.
  let affected: Set<Int>

  init(
    table: ObjectTable, leftovers: Leftovers, objects: [Int: LoadedObject],
    structEntries: [Int: [Entry]], addedKeys: Set<String>, affected: Set<Int>
  ) {
    self.table = table
    self.leftovers = leftovers
    self.objects = objects
    self.structEntries = structEntries
    self.addedKeys = addedKeys
    self.affected = affected
  }

  /// Whether a value is a struct or a case, and not a collection.
  func isStruct(_ value: ArchivedValue) -> Bool {
    structEntries[value.id] != nil || leftovers.unknownKeys[value.id] != nil
      || value.classDescription?.nilKeys != nil
  }

  func unknownEntries(of record: ArchivedValue) -> [Entry] {
    guard let keys = leftovers.unknownKeys[record.id].map(Set.init) else { return [] }
    var entries: [Entry] = []
    _ = record.forEachKey { if keys.contains($0) { entries.append(($0, $1)) } }
    return entries
  }
}

/// What one object, or the root of a file, takes from a load to the next save.
struct Carried: Sendable {
  let archive: SourceArchive
  /// The object or the root, as the archive has it.
  let archived: ArchivedValue
  /// The object's known properties whose values are affected, under their present keys.
  var values: [SourceArchive.Entry] = []

  /// An unknown key of this struct, or of a struct inside this value. Objects are not entered.
  var firstUnknownKey: (key: String, holder: ArchivedValue)? {
    var waiting = [archived]
    var seen = Set<Int>()
    while let value = waiting.popLast() {
      guard archive.affected.contains(value.id), seen.insert(value.id).inserted else { continue }
      if let key = archive.leftovers.unknownKeys[value.id]?.first { return (key, value) }
      waiting += value.members.reversed()
    }
    return nil
  }

  /// Refuses a root that has unknown keys, where there is nothing to keep them with.
  func refuseUnknownKeys() throws(ArchiveError) {
    guard let (key, holder) = firstUnknownKey else { return }
    let message =
      "this struct does not know the key, and no object owns the struct to carry the key to the "
      + "next save. Name the key in @RetiredKeys, load from a file, or make the root a class"
    let error = ArchiveError(.unknownKey, message).inside(.member(named: String(key.prefix(80))))
    throw archive.table.locating(error, in: holder)
  }
}
