/// Gives equal digests to a value of an old archive and a member of a snapshot, if the model cannot
/// tell them apart.
///
/// The digest of nil is 0. An entry whose value is nil adds nothing, since `Codable` leaves such
/// entries out. Nor does a property that the archive lacked, whose default or backfill is no edit.
struct ValueDigester {
  /// How deep a digest looks, which keeps it from overflowing the stack.
  private static let digestDepth = 12
  /// The digest of a fallback case, and of each case that it stands for.
  private static let fallbackDigest: UInt64 = 1

  private let archive: SourceArchive
  private unowned let carrier: Carrier
  /// The digests of the numbers and strings that were loaded as fallback cases.
  private let unknownCaseDigests: Set<UInt64>
  private let addedKeyDigests: Set<UInt64>

  init(archive: SourceArchive, carrier: Carrier) {
    self.archive = archive
    self.carrier = carrier
    let unknownCases = archive.leftovers.unknownCases.map {
      ArchivedValue(table: archive.table, id: $0)
    }
    unknownCaseDigests = Set(unknownCases.compactMap { $0.leaf?.digest })
    addedKeyDigests = Set(archive.addedKeys.map { Snapshot.Value.string($0).digest })
  }

  /// The digest of a struct's `id`, if it has one.
  func identifier(of old: ArchivedValue) -> UInt64? {
    let idDigest = digest(of: .string("id"))
    return entries(of: old).first { $0.keyDigest == idDigest }.map { digest(of: $0.value) }
  }

  func identifier(at position: Int) -> UInt64? {
    guard let node = carrier.snapshot.node(at: position), !carrier.isObject(node) else {
      return nil
    }
    return carrier.snapshot.entries(of: node).first { $0.key == "id" }.map {
      digest(at: $0.position)
    }
  }

  /// Whether an old struct had an `id`, and the struct at a position does not have that one.
  func hasOtherIdentifier(than old: ArchivedValue, at position: Int) -> Bool {
    // A case may be called `id`, and so may a key of a dictionary.
    guard archive.leftovers.caseNames[old.id] == nil,
      let node = carrier.snapshot.node(at: position),
      carrier.snapshot.nodes[node].shape?.isStruct == true
    else { return false }
    let idDigest = digest(of: .string("id"))
    guard let oldID = entries(of: old).first(where: { $0.keyDigest == idDigest })?.value else {
      return false
    }
    guard let newID = carrier.snapshot.entries(of: node).first(where: { $0.key == "id" }) else {
      return !oldID.isNil
    }
    guard digest(of: oldID) == digest(at: newID.position) else { return true }
    // The plain values that some fallback case stands for have one digest, and still differ.
    guard digest(of: oldID) == Self.fallbackDigest, carrier.fallbacks[newID.position] == nil else {
      return false
    }
    return oldID.leaf?.digest != carrier.snapshot.members[newID.position].digest
  }

  /// The digest of a struct's `id` and of its keys, since two types may use the same ids.
  func identity(of old: ArchivedValue) -> UInt64? {
    identifier(of: old).map { identity($0, keys: entries(of: old).map(\.keyDigest)) }
  }

  func identity(at position: Int) -> UInt64? {
    guard let node = carrier.snapshot.node(at: position), let id = identifier(at: position) else {
      return nil
    }
    return identity(id, keys: keyPositions(of: node).map { digest(at: $0) })
  }

  private func identity(_ id: UInt64, keys: [UInt64]) -> UInt64 {
    Colouring.mix(id, keys.filter { !addedKeyDigests.contains($0) }.reduce(0, &+))
  }

  /// The entries that the model has read, with the digests of their keys as it now writes them.
  func entries(of old: ArchivedValue, depth: Int = digestDepth)
    -> [(key: ArchivedValue?, keyDigest: UInt64, value: ArchivedValue)]
  {
    if let known = archive.structEntries[old.id] {
      return known.map { (nil, digest(of: .string($0.key)), $0.value) }
    }
    if let name = archive.leftovers.caseNames[old.id], let values = old.entries?.first?.value {
      return [(nil, digest(of: .string(name)), values)]
    }
    let unknown = Set(archive.leftovers.unknownKeys[old.id] ?? [])
    let renames = archive.leftovers.codableRenames[old.id] ?? [:]
    guard renames.isEmpty, let entries = old.entries else {
      let all = old.entries?.map { (key: $0.key.string ?? "", value: $0.value) } ?? old.fields
      let known = all.filter { !unknown.contains($0.key) }
      return known.map { (nil, digest(of: .string(renames[$0.key] ?? $0.key)), $0.value) }
    }
    let known = entries.filter { $0.key.string.map(unknown.contains) != true }
    return known.map { ($0.key, digest(of: $0.key, depth: depth), $0.value) }
  }

  /// Whether an old case has values that this version knows.
  private func hasAssociatedValues(_ old: ArchivedValue) -> Bool {
    old.entries?.first.flatMap { archive.structEntries[$0.value.id] }?.isEmpty == false
  }

  func keyPositions(of node: Int) -> StrideTo<Int> {
    let members = carrier.snapshot.nodes[node].members
    return stride(from: members.lowerBound, to: members.upperBound, by: 2)
  }

  func digest(of old: ArchivedValue, depth: Int = digestDepth) -> UInt64 {
    if archive.leftovers.unloadedTargets.contains(old.id) || depth == 0 { return 0 }
    if let loaded = archive.objects[old.id] {
      return digest(ofObject: carrier.savedNode(of: loaded.object) ?? carrier.deletedNode)
    }
    if archive.leftovers.unknownCases.contains(old.id) { return Self.fallbackDigest }
    if let name = archive.leftovers.caseNames[old.id], !hasAssociatedValues(old) {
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

  func digest(at position: Int, depth: Int = digestDepth) -> UInt64 {
    if depth == 0 { return 0 }
    if carrier.fallbacks[position] != nil { return Self.fallbackDigest }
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
    return unknownCaseDigests.contains(digest) ? Self.fallbackDigest : digest
  }

  private func digest(ofObject node: Int) -> UInt64 { Colouring.mix(.max, UInt64(node)) }

  private func digest(key: UInt64, value: UInt64) -> UInt64 {
    value == 0 || addedKeyDigests.contains(key) ? 0 : Colouring.mix(key, value)
  }

  private func digest(ofElements digests: [UInt64]) -> UInt64 {
    digests.reduce(0) { $0 &+ Colouring.mix(2, $1) }
  }
}
