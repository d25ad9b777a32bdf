/// Finds where each struct and each fallback case of an old archive is in a snapshot, and gives it
/// back what it could not load.
///
/// A value has no identity, so it is known by its place: a property, a dictionary's key or a case.
/// In an array or a set it is known by its `id`, or else by being unchanged.
struct ValueMatcher {
  private typealias Pair = (old: ArchivedValue, position: Int)

  /// How deep a digest looks, which keeps it from overflowing the stack.
  private static let digestDepth = 12
  /// The digest of a fallback case, and of each case that it stands for.
  private static let fallbackDigest: UInt64 = 1

  private let copier: ArchiveCopier
  private let carrier: Carrier
  private let remains: Remains

  init(copier: ArchiveCopier) {
    self.copier = copier
    carrier = copier.carrier
    remains = copier.remains
  }

  /// Matches a value of the archive with the member that now has its place, and all inside them.
  func match(_ old: ArchivedValue, at position: Int) throws(ArchiveError) {
    var waiting: [Pair] = [(old, position)]
    while let (old, position) = waiting.popLast() {
      if remains.affected.contains(old.id) { waiting += try restore(old, at: position) }
    }
  }

  /// Returns the pairs of what the two values contain.
  private func restore(_ old: ArchivedValue, at position: Int) throws(ArchiveError) -> [Pair] {
    if remains.leftovers.unknownCases.contains(old.id) {
      guard carrier.fallbackPositions.contains(position) else { return [] }
      let copy = copier.copy(old)
      carrier.snapshot.members[position] = copy
      return []
    }
    if remains.leftovers.unloadedTargets.contains(old.id) {
      if case .null = carrier.snapshot.members[position] {
        copier.restoreWeakLink(at: position, to: old)
      }
      return []
    }
    guard let node = carrier.snapshot.node(at: position) else {
      restoreAssociatedValues(of: old, at: position)
      return []
    }
    guard !carrier.isObject(node), let shape = carrier.snapshot.nodes[node].shape else { return [] }
    if old.isRecord, shape.stride == 2 {
      carrier.extend(node, from: old, with: copier)
      return pairs(ofEntriesIn: old, node: node)
    }
    guard let elements = old.elements, shape.kind == .array || shape.kind == .set else { return [] }
    return try pairs(of: elements, node: node)
  }

  /// A case that has no associated values here is only its name, so the old one is taken whole.
  private func restoreAssociatedValues(of old: ArchivedValue, at position: Int) {
    guard case .string(let name) = carrier.snapshot.members[position],
      name == remains.leftovers.caseNames[old.id]
    else { return }
    let copy = copier.copy(old)
    carrier.snapshot.members[position] = copy
  }

  private func pairs(ofEntriesIn old: ArchivedValue, node: Int) -> [Pair] {
    let keyPositions = keyPositions(of: node).map { (digest(at: $0), $0) }
    let positions = Dictionary(keyPositions) { first, _ in first }
    return entries(of: old).flatMap { key, keyDigest, value -> [Pair] in
      guard let position = positions[keyDigest] else { return [] }
      return [(value, position + 1)] + (key.map { [($0, position)] } ?? [])
    }
  }

  private func pairs(of elements: [ArchivedValue], node: Int) throws(ArchiveError) -> [Pair] {
    let positions = Array(carrier.snapshot.nodes[node].members)
    if let oldIDs = unique(elements.map(identifier)), let newIDs = unique(positions.map(identifier))
    {
      let positionsByID = Dictionary(uniqueKeysWithValues: zip(newIDs, positions))
      return zip(elements, oldIDs).compactMap { old, id in positionsByID[id].map { (old, $0) } }
    }

    let oldGroups = Dictionary(grouping: elements) { digest(of: $0) }
    let newGroups = Dictionary(grouping: positions) { digest(at: $0) }
    let hasNewElements = newGroups.contains { $1.count > oldGroups[$0]?.count ?? 0 }
    var pairs: [Pair] = []
    for (digest, group) in oldGroups.sorted(by: { $0.key < $1.key }) {
      let partners = newGroups[digest] ?? []
      pairs += zip(group, partners).map { ($0, $1) }
      guard partners.count < group.count,
        group.contains(where: { remains.affected.contains($0.id) })
      else { continue }
      // An element that is gone may have been edited into a new one, unless it was a bare case.
      let mayBeEdited = hasNewElements && digest != Self.fallbackDigest
      // Of several that look alike here, nothing tells which one is gone.
      let isUnclear = !partners.isEmpty && Set(group.map(\.id)).count > 1
      if mayBeEdited || isUnclear {
        throw carrier.snapshot.locating(ambiguity(in: group), in: node)
      }
    }
    return pairs
  }

  private func ambiguity(in group: [ArchivedValue]) -> ArchiveError {
    let key = group.lazy.compactMap { Carried(remains: remains, archived: $0).firstUnknownKey }
      .first
    let subject = key.map { "the key '\($0.key.prefix(80))'" } ?? "a case"
    return ArchiveError(
      .unknownKey,
      "the loaded elements had \(subject) that this version does not know, and after the changes "
        + "to this collection it is unclear which element that belongs to. Give the elements an "
        + "id, make them a class, or name the key in @RetiredKeys")
  }

  private func unique(_ identifiers: [UInt64?]) -> [UInt64]? {
    let present = identifiers.compactMap { $0 }
    return Set(present).count == identifiers.count ? present : nil
  }

  private func identifier(of old: ArchivedValue) -> UInt64? {
    let idDigest = digest(of: .string("id"))
    return entries(of: old).first { $0.keyDigest == idDigest }.map { digest(of: $0.value) }
  }

  private func identifier(at position: Int) -> UInt64? {
    guard let node = carrier.snapshot.node(at: position), !carrier.isObject(node) else {
      return nil
    }
    return carrier.snapshot.entries(of: node).first { $0.key == "id" }.map {
      digest(at: $0.position)
    }
  }

  /// The entries that the model has read, with the digests of their keys as it now writes them.
  private func entries(of old: ArchivedValue, depth: Int = digestDepth)
    -> [(key: ArchivedValue?, keyDigest: UInt64, value: ArchivedValue)]
  {
    if let known = remains.structEntries[old.id] {
      return known.map { (nil, digest(of: .string($0.key)), $0.value) }
    }
    if let name = remains.leftovers.caseNames[old.id], let values = old.entries?.first?.value {
      return [(nil, digest(of: .string(name)), values)]
    }
    let unknown = Set(remains.leftovers.unknownKeys[old.id] ?? [])
    guard let entries = old.entries else {
      let known = old.fields.filter { !unknown.contains($0.key) }
      return known.map { (nil, digest(of: .string($0.key)), $0.value) }
    }
    let known = entries.filter { $0.key.string.map(unknown.contains) != true }
    return known.map { ($0.key, digest(of: $0.key, depth: depth), $0.value) }
  }

  /// Whether an old case has values that this version knows.
  private func hasAssociatedValues(_ old: ArchivedValue) -> Bool {
    old.entries?.first.flatMap { remains.structEntries[$0.value.id] }?.isEmpty == false
  }

  private func keyPositions(of node: Int) -> StrideTo<Int> {
    let members = carrier.snapshot.nodes[node].members
    return stride(from: members.lowerBound, to: members.upperBound, by: 2)
  }

  // A digest is equal for an old value and a member that the model cannot tell apart. That of nil
  // is 0, and an entry whose value is nil adds nothing, since `Codable` leaves such entries out.
  // Nor does a property that the archive lacked, whose default or backfill is no edit.

  private func digest(of old: ArchivedValue, depth: Int = digestDepth) -> UInt64 {
    if remains.leftovers.unloadedTargets.contains(old.id) || depth == 0 { return 0 }
    if let loaded = remains.objects[old.id] {
      return digest(ofObject: carrier.savedNode(of: loaded.object) ?? carrier.deletedNode)
    }
    if remains.leftovers.unknownCases.contains(old.id) { return Self.fallbackDigest }
    if let name = remains.leftovers.caseNames[old.id], !hasAssociatedValues(old) {
      return digest(of: .string(name))
    }
    if let leaf = old.leaf { return digest(of: leaf) }
    if old.isRecord {
      return entries(of: old, depth: depth - 1).reduce(0) {
        $0 &+ digest(key: $1.keyDigest, value: digest(of: $1.value, depth: depth - 1))
      }
    }
    let digests = old.members.map { digest(of: $0, depth: depth - 1) }
    return old.elements == nil ? digests.reduce(0, &+) : digest(ofElements: digests)
  }

  private func digest(at position: Int, depth: Int = digestDepth) -> UInt64 {
    if depth == 0 { return 0 }
    if carrier.fallbackPositions.contains(position) { return Self.fallbackDigest }
    guard let node = carrier.snapshot.node(at: position),
      let shape = carrier.snapshot.nodes[node].shape
    else { return digest(of: carrier.snapshot.members[position]) }
    if carrier.isObject(node) { return digest(ofObject: node) }
    if shape.stride == 2 {
      return keyPositions(of: node).reduce(0) { sum, key in
        let value = digest(at: key + 1, depth: depth - 1)
        return sum &+ digest(key: digest(at: key, depth: depth - 1), value: value)
      }
    }
    let digests = carrier.snapshot.nodes[node].members.map { digest(at: $0, depth: depth - 1) }
    // A date, a URL or a UUID is a node here, and its digest is the sum of its parts.
    return shape.kind == .object ? digests.reduce(0, &+) : digest(ofElements: digests)
  }

  private func digest(of leaf: Snapshot.Value) -> UInt64 {
    switch leaf {
    case .null, .reference: return 0
    default: break
    }
    let digest = leaf.digest
    // A file holds each number and each string once, so an unknown case may be a plain value too.
    return copier.unknownCaseDigests.contains(digest) ? Self.fallbackDigest : digest
  }

  private func digest(ofObject node: Int) -> UInt64 { Colouring.mix(.max, UInt64(node)) }

  private func digest(key: UInt64, value: UInt64) -> UInt64 {
    value == 0 || copier.addedKeyDigests.contains(key) ? 0 : Colouring.mix(key, value)
  }

  private func digest(ofElements digests: [UInt64]) -> UInt64 {
    digests.reduce(0) { $0 &+ Colouring.mix(2, $1) }
  }
}
