/// The loaded roots whose unknown keys and cases may belong to the root of a save.
struct RootSources {
  /// What the file that is being saved carries.
  let own: Carried?
  let others: [RootSource]
  /// The file that is being saved, if it has a value of its own that the program has used.
  let fileInUse: FileQueue?

  var isEmpty: Bool { own == nil && others.isEmpty }

  /// What the root of a snapshot carries. Throws if it is unclear where the root came from.
  func carried(byRootOf carrier: Carrier) throws(ArchiveError) -> Carried? {
    let others = others.filter { $0.isRelevant(to: carrier) }
    if let fileInUse { return try newcomer(among: others, in: fileInUse, carrier)?.carried ?? own }

    let root = Snapshot.rootPosition
    let relations = others.map {
      (source: $0, relation: RootRecognizer($0.carried, in: carrier).relation(at: root))
    }
    let same = relations.filter { $0.relation == .same }.map(\.source)
    let hasIdentifiers = carrier.hasIdentifiers(at: root)
    if let own {
      let loaded = same.filter { !$0.isCopy }
      let origin = try? RootSource.origin(among: loaded, hasIdentifiers: hasIdentifiers)
      return origin?.carried ?? own
    }
    if let origin = try RootSource.origin(among: same, hasIdentifiers: hasIdentifiers) {
      return origin.carried
    }
    if let doubtful = relations.first(where: { $0.relation == .unclear }) {
      throw doubtful.source.ambiguity
    }
    return nil
  }

  /// The root from elsewhere that takes the place of the file's own value, if there is one.
  ///
  /// Two files may number their records alike, so one record with a known `id` proves nothing.
  private func newcomer(among others: [RootSource], in file: FileQueue, _ carrier: Carrier)
    throws(ArchiveError) -> RootSource?
  {
    let root = Snapshot.rootPosition
    func isRoot(_ carried: Carried) -> Bool {
      RootRecognizer(carried, in: carrier).isWholeRoot(at: root)
    }
    let lookalikes = others.filter { !$0.isCopy && isRoot($0.carried) }
    guard let first = lookalikes.first, own.map(isRoot) != true,
      ReplacedFile(file, carrier: carrier)?.holds(valueAt: root) != true
    else { return nil }
    // With no id, the file's own value may have been edited until it equals the other.
    guard carrier.hasIdentifiers(at: root) else { throw first.ambiguity }
    return try RootSource.origin(among: lookalikes, hasIdentifiers: true)
  }
}
