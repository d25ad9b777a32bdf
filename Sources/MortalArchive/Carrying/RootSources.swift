/// The files whose unknown keys and cases may belong to a root that is a value.
struct RootSources {
  struct Source {
    let path: String
    let carried: Carried
    /// Whether the file got what it carries from a save, and not from being loaded.
    let isCopy: Bool
  }

  private enum Kinship { case same, unclear, unrelated }

  /// What the file that is being saved carries.
  let own: Carried?
  let others: [Source]

  var isEmpty: Bool { own == nil && others.isEmpty }

  /// What the root of a snapshot carries. Throws if it may have come from a file, or may not have.
  func carried(byRootOf carrier: Carrier) throws(ArchiveError) -> Carried? {
    let kinships = others.map { (source: $0, kinship: kinship(of: $0.carried, carrier)) }
    let same = kinships.filter { $0.kinship == .same }.map(\.source)
    // A copy may be older than the file that it was made of.
    let loaded = same.filter { !$0.isCopy }
    let origins = loaded.isEmpty && own == nil ? same : loaded
    if let origin = origins.first,
      origins.allSatisfy({ $0.carried.remains === origin.carried.remains })
    {
      return origin.carried
    }
    if let own { return own }
    let doubtful = origins.first ?? kinships.first { $0.kinship == .unclear }?.source
    if let doubtful { throw ambiguity(of: doubtful) }
    return nil
  }

  /// A value is the loaded one if it, or one of its outermost structs, is unchanged or has its `id`.
  private func kinship(of carried: Carried, _ carrier: Carrier) -> Kinship {
    let remains = carried.remains
    let digester = ValueDigester(remains: remains, carrier: carrier)
    let root = Snapshot.rootPosition
    if digester.digest(of: carried.archived) == digester.digest(at: root),
      !digester.hasOtherIdentifier(than: carried.archived, at: root)
    {
      return .same
    }
    let structs = carrier.outermostStructs()
    let byDigest = Dictionary(grouping: structs) { digester.digest(at: $0) }
    let byID = Dictionary(grouping: structs) { digester.identifier(at: $0) }
    var kinship = Kinship.unrelated
    var waiting = [carried.archived]
    while let old = waiting.popLast() {
      guard remains.affected.contains(old.id), !remains.leftovers.unloadedTargets.contains(old.id)
      else { continue }
      if remains.leftovers.unknownCases.contains(old.id) {
        if !carrier.fallbacks.isEmpty { kinship = .unclear }
      } else if !remains.isStruct(old) {
        waiting += old.members
      } else if let id = digester.identifier(of: old) {
        let namesakes = byID[id] ?? []
        if namesakes.contains(where: { !digester.hasOtherIdentifier(than: old, at: $0) }) {
          return .same
        }
      } else if byDigest[digester.digest(of: old)] != nil {
        return .same
      } else if !structs.isEmpty {
        kinship = .unclear
      }
    }
    return kinship
  }

  private func ambiguity(of source: Source) -> ArchiveError {
    let unknown = source.carried.firstUnknownKey
    let cure = unknown == nil ? "" : ", give the struct an id, or name the key in @RetiredKeys"
    let message =
      "a value of this type was loaded from \(source.path) with a \(unknown == nil ? "case" : "key") "
      + "that this version does not know, and it is unclear whether this is that value. Save it "
      + "to that file and copy the file, or make the root a class\(cure)"
    let error = ArchiveError(.unknownKey, message)
    guard let (key, holder) = unknown else { return error }
    let inKey = error.inside(.member(named: String(key.prefix(80))))
    return source.carried.remains.table.locating(inKey, in: holder)
  }
}
