/// Finds the loaded roots of one type inside a model of another type, and gives them their keys.
///
/// For example, a program loads `Settings` from a file of their own, and saves them in a `Project`.
struct NestedRoots {
  /// A root that the saved file holds now. The next save must account for it, even after an edit.
  struct Resident {
    let source: RootSource
    /// Whether the file has no other value of the type.
    let isAlone: Bool
  }

  let sources: [RootSource]
  let residents: [Resident]
  /// The file that is being saved, if it has a value of its own that the program has used.
  let fileInUse: FileQueue?

  /// Gives the values of the type what they carry, and returns the file's new residents.
  func place(among nodes: [Int], with carrier: Carrier) throws(ArchiveError) -> [Resident] {
    let positions = Array(carrier.snapshot.add(members: nodes.map { .reference($0) }))
    var lookalikes = newcomers(at: positions, carrier)
    // What was loaded with the model has been matched already, and is no guest in it.
    let hasOwnOrigin = nodes.contains(where: carrier.matchedNodes.contains)
    for resident in residents {
      let found = try find(resident, at: positions, carrier, mayBeLost: hasOwnOrigin)
      for position in found { lookalikes[position, default: []].append(resident.source) }
    }

    var placed: [RootSource] = []
    for (node, position) in zip(nodes, positions) where !carrier.matchedNodes.contains(node) {
      guard let sources = lookalikes[position],
        let origin = try RootSource.origin(
          among: sources, hasIdentifiers: carrier.hasIdentifiers(at: position))
      else { continue }
      try carrier.match(origin.carried, at: position)
      if !placed.contains(where: { $0.carried.archive === origin.carried.archive }) {
        placed.append(RootSource(path: origin.path, carried: origin.carried, isCopy: true))
      }
    }
    return placed.map { Resident(source: $0, isAlone: nodes.count == 1) }
  }

  /// The sources that look like each value, unless the file had that value before.
  private func newcomers(at positions: [Int], _ carrier: Carrier) -> [Int: [RootSource]] {
    var lookalikes: [Int: [RootSource]] = [:]
    for source in sources where source.isRelevant(to: carrier) {
      guard !residents.contains(where: { $0.source.carried.archive === source.carried.archive })
      else { continue }
      let recognizer = RootRecognizer(source.carried, in: carrier)
      for position in positions where recognizer.isWholeRoot(at: position) {
        lookalikes[position, default: []].append(source)
      }
    }
    guard !lookalikes.isEmpty, let fileInUse, let file = ReplacedFile(fileInUse, carrier: carrier)
    else { return lookalikes }
    return lookalikes.filter { !file.holds(valueAt: $0.key) }
  }

  /// Where a resident is now. It is nowhere if it has been deleted.
  private func find(_ resident: Resident, at positions: [Int], _ carrier: Carrier, mayBeLost: Bool)
    throws(ArchiveError) -> [Int]
  {
    let recognizer = RootRecognizer(resident.source.carried, in: carrier)
    let byRelation = Dictionary(grouping: positions, by: recognizer.relation)
    if let same = byRelation[.same] { return same }
    guard let unclear = byRelation[.unclear], !mayBeLost else { return [] }
    guard resident.isAlone, positions.count == 1 else { throw resident.source.ambiguity }
    return unclear
  }
}
