/// Finds where each struct and each fallback case of an old archive is in a snapshot, and gives it
/// back what it could not load.
///
/// A value has no identity, so it is known by its place: a property, a dictionary's key or a case.
/// In an array or a set it is known by its `id`, or else by being unchanged. A struct that is no
/// longer in its place as it was is looked for among the structs that are new.
///
/// For example, each `Player` in an array had the unknown key `nickname`, and the program sorts the
/// array. Each nickname follows the player that has the same `id`, or else the same known values.
final class ValueMatcher {
  private typealias Pair = (old: ArchivedValue, position: Int)

  /// Elements that have left a collection, which has gained others that they may have become.
  private struct UnclearCollection {
    let collection: Int
    let missing: [ArchivedValue]
    let newcomers: [Int]
  }

  private unowned let copier: ArchiveCopier
  private unowned let carrier: Carrier
  private let archive: SourceArchive
  private let digester: ValueDigester

  /// The structs whose places now hold other values. They were edited, moved, or both.
  private var changed: [Pair] = []
  /// The values that have not been found, by their ids.
  private var missing: [Int: ArchivedValue] = [:]
  private var unclearCollections: [UnclearCollection] = []
  /// The missing values that were inside a struct with an `id`, and so belong to that record.
  private var partsOfRecords = Set<Int>()
  /// The structs that have the place of one with another `id`.
  private var replacements: [Int] = []
  /// The values whose places have been looked at, each with all that is inside it.
  private var starts: [ArchivedValue] = []
  /// How many places still hold each value that was loaded as a fallback case, by its id.
  private var keptCaseCounts: [Int: Int] = [:]

  init(copier: ArchiveCopier) {
    self.copier = copier
    carrier = copier.carrier
    archive = copier.archive
    digester = ValueDigester(archive: archive, carrier: carrier)
  }

  /// Matches a value of the archive with the member that now has its place, and all inside them.
  func match(_ old: ArchivedValue, at position: Int) throws(ArchiveError) {
    starts.append(old)
    try match([(old, position)])
  }

  /// Settles the values that were not simply in their places. Call it after the last match.
  func finish() throws(ArchiveError) {
    while true {
      let places = changed
      changed = []
      try findMovedValues(outside: places.compactMap { carrier.snapshot.node(at: $0.position) })
      guard !places.isEmpty || !changed.isEmpty else { break }
      // Unless another struct has moved there, what is in the place is the old struct, edited.
      for (old, position) in places { try match(adopt(old, at: position)) }
    }
    for unclear in unclearCollections {
      let lost = unclear.missing.filter { missing[$0.id] != nil }
      let isExplained = unclear.newcomers.allSatisfy {
        carrier.snapshot.node(at: $0).map(carrier.matchedNodes.contains) == true
      }
      if !lost.isEmpty, !isExplained { throw ambiguity(of: lost, in: unclear.collection) }
    }
  }

  /// Refuses a new fallback case if an unknown case has left its place, since it may be that case.
  ///
  /// Nothing tells a move from the program's own choice of the fallback, so neither is assumed.
  func refuseMovedCases() throws(ArchiveError) {
    let unknownCases = archive.leftovers.unknownCasesByType
    let newcomers = carrier.fallbacks.filter {
      unknownCases[$0.value] != nil && !carrier.matchedFallbacks.contains($0.key)
    }
    guard !newcomers.isEmpty else { return }
    let lost = lostCases()
    let suspects = newcomers.filter { unknownCases[$0.value]?.isDisjoint(with: lost) == false }
    guard let position = suspects.keys.min() else { return }
    let message =
      "this @ArchiveFallback case may stand for a case that this version does not know, which was "
      + "loaded in another place and is no longer there. Put it back, set a known case here, or "
      + "keep the case in an object and move that"
    throw carrier.snapshot.locating(ArchiveError(.unknownKey, message), at: position)
  }

  /// The values that were loaded as a fallback case in more places than still hold them.
  private func lostCases() -> Set<Int> {
    var counts: [Int: Int] = [:]
    var waiting = starts
    while let old = waiting.popLast() {
      guard archive.affected.contains(old.id), !archive.leftovers.unloadedTargets.contains(old.id)
      else { continue }
      if archive.leftovers.unknownCases.contains(old.id) {
        counts[old.id, default: 0] += 1
      } else if !old.isRecord {
        waiting += old.members
      } else if missing[old.id] == nil || !hasIdentifier(old) {
        // The cases of a deleted record are deleted with it, as those of an object are.
        waiting += digester.entries(of: old).flatMap { [$0.key, $0.value].compactMap { $0 } }
      }
    }
    return Set(counts.filter { $0.value > keptCaseCounts[$0.key] ?? 0 }.keys)
  }

  private func hasIdentifier(_ old: ArchivedValue) -> Bool {
    archive.isStruct(old) && digester.identifier(of: old) != nil
  }

  private func restoreCase(_ old: ArchivedValue, at position: Int) {
    if let type = carrier.fallbacks[position] {
      let isFirstMatch = carrier.matchedFallbacks.insert(position).inserted
      keptCaseCounts[old.id, default: 0] += 1
      let isUnknown = archive.leftovers.unknownCasesByType[type]?.contains(old.id) == true
      if isUnknown, isFirstMatch { copy(old, to: position) }
    } else if old.leaf?.digest == carrier.snapshot.members[position].digest {
      // A file holds each number and each string once, so here it is a plain value.
      keptCaseCounts[old.id, default: 0] += 1
    }
  }

  private func match(_ pairs: [Pair]) throws(ArchiveError) {
    var waiting = pairs
    while let (old, position) = waiting.popLast() {
      if archive.affected.contains(old.id) { waiting += try restore(old, at: position) }
    }
  }

  /// Returns the pairs of what the two values contain.
  private func restore(_ old: ArchivedValue, at position: Int) throws(ArchiveError) -> [Pair] {
    if archive.leftovers.unknownCases.contains(old.id) {
      restoreCase(old, at: position)
      return []
    }
    if archive.leftovers.unloadedTargets.contains(old.id) {
      if case .null = carrier.snapshot.members[position] {
        copier.restoreWeakLink(at: position, to: old)
      }
      return []
    }
    // A case that has no associated values here is only its name, so the old case is taken whole.
    if case .string(let name) = carrier.snapshot.members[position],
      name == archive.leftovers.caseNames[old.id]
    {
      copy(old, to: position)
      return []
    }
    guard let node = carrier.snapshot.node(at: position), !carrier.isObject(node),
      let shape = carrier.snapshot.nodes[node].shape
    else {
      noteMissing([old])
      return []
    }
    if let elements = old.elements, shape.kind == .array || shape.kind == .set {
      return try pairs(of: elements, node: node)
    }
    guard old.isRecord, shape.stride == 2 else { return [] }
    guard !digester.hasOtherIdentifier(than: old, at: position) else {
      replacements.append(node)
      noteMissing([old])
      return []
    }
    guard shape.isStruct, digester.digest(of: old) != digester.digest(at: position) else {
      return adopt(old, at: position)
    }
    noteMissing([old])
    changed.append((old, position))
    return []
  }

  private func copy(_ old: ArchivedValue, to position: Int) {
    let copy = copier.copy(old)
    carrier.snapshot.members[position] = copy
  }

  /// Takes a struct or a dictionary for an old one, and returns the pairs of their entries.
  private func adopt(_ old: ArchivedValue, at position: Int) -> [Pair] {
    guard let node = carrier.snapshot.node(at: position), carrier.matchedNodes.insert(node).inserted
    else { return [] }
    missing[old.id] = nil
    carrier.extend(node, from: old, with: copier)
    let keyPositions = digester.keyPositions(of: node).map { (digester.digest(at: $0), $0) }
    let positions = Dictionary(keyPositions) { first, _ in first }
    var pairs: [Pair] = []
    for (key, keyDigest, value) in digester.entries(of: old) {
      guard let position = positions[keyDigest] else {
        noteMissing([key, value].compactMap { $0 })
        continue
      }
      if let key { pairs.append((key, position)) }
      pairs.append((value, position + 1))
    }
    return pairs
  }

  private func pairs(of elements: [ArchivedValue], node: Int) throws(ArchiveError) -> [Pair] {
    let positions = Array(carrier.snapshot.nodes[node].members)
    if let oldIDs = unique(elements.map(digester.identifier)),
      let newIDs = unique(positions.map(digester.identifier))
    {
      let positionsByID = Dictionary(uniqueKeysWithValues: zip(newIDs, positions))
      return zip(elements, oldIDs).flatMap { old, id -> [Pair] in
        if let position = positionsByID[id], !digester.hasOtherIdentifier(than: old, at: position) {
          return adopt(old, at: position)
        }
        noteMissing([old])
        return []
      }
    }

    let oldGroups = Dictionary(grouping: elements) { digester.digest(of: $0) }
    let newGroups = Dictionary(grouping: positions) { digester.digest(at: $0) }
    var pairs: [Pair] = []
    var gone: [ArchivedValue] = []
    for (digest, group) in oldGroups.sorted(by: { $0.key < $1.key }) {
      let partners = newGroups[digest] ?? []
      pairs += zip(group, partners).map { ($0, $1) }
      let isAffected = group.contains { archive.affected.contains($0.id) }
      guard isAffected, partners.count < group.count else { continue }
      // Of several elements that look alike here, nothing tells which is gone.
      if !partners.isEmpty, Set(group.map(\.id)).count > 1 { throw ambiguity(of: group, in: node) }
      gone += group.dropFirst(partners.count)
    }
    noteMissing(gone)
    let newcomers = newGroups.flatMap { $1.dropFirst(oldGroups[$0]?.count ?? 0) }
    if !gone.isEmpty {
      unclearCollections.append(
        UnclearCollection(collection: node, missing: gone, newcomers: newcomers))
    }
    return pairs
  }

  /// Notes values that are not in their places. Of a collection, each member may be elsewhere.
  private func noteMissing(_ values: [ArchivedValue]) {
    var waiting = values
    while let value = waiting.popLast() {
      guard archive.affected.contains(value.id), !archive.leftovers.unknownCases.contains(value.id),
        missing.updateValue(value, forKey: value.id) == nil
      else { continue }
      guard archive.leftovers.unknownKeys[value.id] == nil else { continue }
      waiting += value.members
      if partsOfRecords.contains(value.id) || hasIdentifier(value) {
        partsOfRecords.formUnion(value.members.map(\.id))
      }
    }
  }

  /// Matches each missing struct with a new one that is equal to it, or else has its `id`.
  ///
  /// - Parameter undecided: Structs whose contents are not new, and are matched later.
  private func findMovedValues(outside undecided: [Int]) throws(ArchiveError) {
    guard !missing.isEmpty else { return }
    let candidates = carrier.unmatchedStructs(notInside: undecided)
    let byDigest = Dictionary(grouping: candidates) { digester.digest(at: $0) }
    let byID = Dictionary(grouping: candidates) { digester.identity(at: $0) }
    let records = candidates.filter { digester.identifier(at: $0) != nil }
    let otherRecords = replacements + records.compactMap(carrier.snapshot.node)
    let outsideRecords = Set(carrier.unmatchedStructs(notInside: undecided + otherRecords))
    // A container comes before its contents in an archive, and takes them with it.
    for id in missing.keys.sorted() {
      guard let old = missing[id], old.isRecord else { continue }
      let digest = digester.digest(of: old)
      let equals = digest == 0 ? [] : byDigest[digest] ?? []
      let withSameID = digester.identity(of: old).flatMap { byID[$0] } ?? []
      // A part that merely looks the same in another record must not take this record's keys.
      let isTied = partsOfRecords.contains(id) && !hasIdentifier(old)
      let position = (equals + withSameID).first {
        carrier.snapshot.node(at: $0).map(carrier.matchedNodes.contains) == false
          && !digester.hasOtherIdentifier(than: old, at: $0)
          && (!isTied || outsideRecords.contains($0))
      }
      if let position { try match(adopt(old, at: position)) }
    }
  }

  private func ambiguity(of elements: [ArchivedValue], in collection: Int) -> ArchiveError {
    let keys = elements.lazy.compactMap {
      Carried(archive: self.archive, archived: $0).firstUnknownKey?.key
    }
    let subject = keys.first.map { "the key '\($0.prefix(80))'" } ?? "a case"
    let cure =
      keys.first == nil
      ? "Keep the elements that have the @ArchiveFallback case, remove them all, or hold each "
        + "case in an object"
      : "Give the elements an id, make them a class, or name the key in @RetiredKeys"
    let message =
      "the loaded elements had \(subject) that this version does not know, and after the changes "
      + "to this collection it is unclear which element that belongs to. \(cure)"
    return carrier.snapshot.locating(ArchiveError(.unknownKey, message), in: collection)
  }

  private func unique(_ identifiers: [UInt64?]) -> [UInt64]? {
    let present = identifiers.compactMap { $0 }
    return Set(present).count == identifiers.count ? present : nil
  }
}
