/// Tells whether a value in a snapshot is a root that was loaded earlier.
struct RootRecognizer {
  enum Relation { case same, unclear, unrelated }

  private let root: ArchivedValue
  private let archive: SourceArchive
  private let carrier: Carrier
  private let digester: ValueDigester
  private let digest: UInt64

  init(_ carried: Carried, in carrier: Carrier) {
    root = carried.archived
    archive = carried.archive
    self.carrier = carrier
    digester = ValueDigester(archive: archive, carrier: carrier)
    digest = digester.digest(of: root)
  }

  /// Whether the value as a whole is unchanged, or is a struct with the root's `id`.
  func isWholeRoot(at position: Int) -> Bool {
    guard !digester.hasOtherIdentifier(than: root, at: position) else { return false }
    let hasIdentifier = archive.isStruct(root) && digester.identifier(of: root) != nil
    return hasIdentifier && carrier.hasIdentifiers(at: position)
      || digest == digester.digest(at: position)
  }

  /// A value is the loaded one if it, or one of its outermost structs, is unchanged or has its `id`.
  func relation(at position: Int) -> Relation {
    if isWholeRoot(at: position) { return .same }
    let structs = carrier.outermostStructs(at: position)
    let byDigest = Dictionary(grouping: structs) { digester.digest(at: $0) }
    let byID = Dictionary(grouping: structs) { digester.identifier(at: $0) }
    var relation = Relation.unrelated
    var waiting = [root]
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
}
