/// What a load found in the archive and has no place for in the model. Values are named by id.
struct Leftovers {
  /// The keys of a dictionary, as the `Codable` types that read it see them.
  struct CodableKeys {
    var unknown: [String]
    var hasKnownKey: Bool
  }

  /// The keys of each object or struct that its type does not know.
  var unknownKeys: [Int: [String]] = [:]
  var codableKeys: [Int: CodableKeys] = [:]
  /// The key that a `Codable` type knows for each one that a newer version has renamed.
  var codableRenames: [Int: [String: String]] = [:]
  /// The values that were loaded as an enum's fallback case.
  var unknownCases = Set<Int>()
  /// For each enum, the values that it has no case for.
  private(set) var unknownCasesByType: [ObjectIdentifier: Set<Int>] = [:]
  /// For each enum, the values that are its fallback case in the file too.
  private var savedFallbacks: [ObjectIdentifier: Set<Int>] = [:]
  /// The objects that were loaded as a fallback class.
  var unknownClasses = Set<Int>()
  /// The objects that a weak property refers to, and that nothing known owns.
  var unloadedTargets = Set<Int>()
  /// The present name of each case that was loaded, which may have had another in the file.
  var caseNames: [Int: String] = [:]

  var isEmpty: Bool {
    unknownKeys.isEmpty && unknownCases.isEmpty && unknownClasses.isEmpty && unloadedTargets.isEmpty
  }

  mutating func noteUnknownCase(_ archived: ArchivedValue, of type: Any.Type) {
    unknownCases.insert(archived.id)
    unknownCasesByType[ObjectIdentifier(type), default: []].insert(archived.id)
  }

  mutating func noteSavedFallback(_ archived: ArchivedValue, of type: Any.Type) {
    savedFallbacks[ObjectIdentifier(type), default: []].insert(archived.id)
  }

  /// A class and its superclass may read one dictionary, so a key is unknown only if it is to all.
  mutating func noteCodableKeys(of archived: ArchivedValue, isKnown: (String) -> Bool) {
    var keys = codableKeys[archived.id] ?? CodableKeys(unknown: archived.keys, hasKnownKey: false)
    let count = keys.unknown.count
    keys.unknown.removeAll(where: isKnown)
    keys.hasKnownKey =
      keys.hasKnownKey || keys.unknown.count < count
      || archived.classDescription?.nilKeys?.contains(where: isKnown) == true
    codableKeys[archived.id] = keys
  }

  /// Adds the keys that `Codable` types do not know, and drops those that hooks have read.
  mutating func settle(keysRead: KeyReadLog) {
    for (id, keys) in codableKeys where !keys.unknown.isEmpty { unknownKeys[id] = keys.unknown }
    codableKeys = [:]
    // A saved fallback looks like an unknown case, so it has to be followed to be told from one.
    for type in unknownCasesByType.keys { unknownCases.formUnion(savedFallbacks[type] ?? []) }
    for (id, keys) in unknownKeys {
      let read = keysRead.keys(of: id)
      let unread = keys.filter { !read.contains($0) }
      unknownKeys[id] = unread.isEmpty ? nil : unread
    }
  }
}
