/// The files whose unknown keys and cases may belong to a root that is a value.
struct RootSources {
  struct Source {
    let path: String
    let carried: Carried
    /// Whether the file got what it carries from a save, and not from being loaded.
    let isCopy: Bool
  }

  /// Whether the root that is being saved is the value that a file was loaded as.
  private enum Relation { case same, unclear, unrelated }

  /// What the file that is being saved carries.
  let own: Carried?
  let others: [Source]

  var isEmpty: Bool { own == nil && others.isEmpty }

  /// What the root of a snapshot carries. Throws if it is unclear which file the root came from.
  func carried(byRootOf carrier: Carrier) throws(ArchiveError) -> Carried? {
    let relations = others.map { (source: $0, relation: relation(of: $0.carried, carrier)) }
    let same = relations.filter { $0.relation == .same }.map(\.source)
    // A copy may be older than the file that it was made of.
    let loaded = same.filter { !$0.isCopy }
    let origins = loaded.isEmpty && own == nil ? same : loaded
    if let origin = origins.first,
      origins.allSatisfy({ $0.carried.archive === origin.carried.archive })
    {
      return origin.carried
    }
    if let own { return own }
    let doubtful = origins.first ?? relations.first { $0.relation == .unclear }?.source
    if let doubtful { throw ambiguity(of: doubtful) }
    return nil
  }

  /// A value is the loaded one if it, or one of its outermost structs, is unchanged or has its `id`.
  private func relation(of carried: Carried, _ carrier: Carrier) -> Relation {
    let archive = carried.archive
    let digester = ValueDigester(archive: archive, carrier: carrier)
    let root = Snapshot.rootPosition
    if digester.digest(of: carried.archived) == digester.digest(at: root),
      !digester.hasOtherIdentifier(than: carried.archived, at: root)
    {
      return .same
    }
    let structs = carrier.outermostStructs()
    let byDigest = Dictionary(grouping: structs) { digester.digest(at: $0) }
    let byID = Dictionary(grouping: structs) { digester.identifier(at: $0) }
    var relation = Relation.unrelated
    var waiting = [carried.archived]
    while let old = waiting.popLast() {
      guard archive.affected.contains(old.id), !archive.leftovers.unloadedTargets.contains(old.id)
      else { continue }
      if archive.leftovers.unknownCases.contains(old.id) {
        if !carrier.fallbacks.isEmpty { relation = .unclear }
      } else if !archive.isStruct(old) {
        waiting += old.members
      } else if let id = digester.identifier(of: old) {
        let withSameID = byID[id] ?? []
        if withSameID.contains(where: { !digester.hasOtherIdentifier(than: old, at: $0) }) {
          return .same
        }
      } else if byDigest[digester.digest(of: old)] != nil {
        return .same
      } else if !structs.isEmpty {
        relation = .unclear
      }
    }
    return relation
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
    return source.carried.archive.table.locating(inKey, in: holder)
  }
}
