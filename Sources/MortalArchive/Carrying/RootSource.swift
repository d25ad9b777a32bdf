/// A root that was loaded as a value and not an object, with what it carries.
struct RootSource {
  /// The file, or `nil` for a value that was decoded from data.
  let path: String?
  let carried: Carried
  /// Whether the file got what it carries from a save, and not from being loaded.
  var isCopy = false

  /// Whether a snapshot may have a use for what this carries.
  func isRelevant(to carrier: Carrier) -> Bool {
    if let path { return !FileQueue.of(ArchiveFile(path: path)).isFileAbsent }
    // Only unknown cases are kept from data.
    let enums = carried.archive.leftovers.unknownCasesByType
    return carrier.fallbacks.values.contains { enums[$0] != nil }
  }

  /// Which of several sources that all look like a value is its origin. Throws if that is unclear.
  static func origin(among lookalikes: [RootSource], hasIdentifiers: Bool) throws(ArchiveError)
    -> RootSource?
  {
    // A copy may be older than the file that it was made of.
    let loaded = lookalikes.filter { !$0.isCopy }
    let origins = loaded.isEmpty ? lookalikes : loaded
    guard let first = origins.first else { return nil }
    if origins.allSatisfy({ $0.carried.archive === first.carried.archive }) { return first }
    // Decoding a record again replaces it, as loading a file again does.
    if hasIdentifiers, origins.allSatisfy({ $0.path == nil }) { return origins.last }
    throw first.ambiguity
  }

  /// The error for a value that may or may not be this root.
  var ambiguity: ArchiveError {
    let unknown = carried.firstUnknownKey
    var cures = [path == nil ? "Load it from a file" : "Save it to that file and copy the file"]
    cures.append("make the root a class")
    if unknown != nil || path == nil { cures.append("give the struct an id") }
    cures.append(unknown == nil ? "or set a known case" : "or name the key in @RetiredKeys")
    let message =
      "a value of this type was loaded from \(path ?? "data") with a "
      + "\(unknown == nil ? "case" : "key") that this version does not know, and it is unclear "
      + "whether this is that value. \(cures.joined(separator: ", "))"
    let error = ArchiveError(.unknownKey, message)
    guard let (key, holder) = unknown else { return error }
    let inKey = error.inside(.member(named: String(key.prefix(80))))
    return carried.archive.table.locating(inKey, in: holder)
  }
}
