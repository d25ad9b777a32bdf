/// Adds to a snapshot what its objects carry from the archives that they were loaded from.
///
/// For example, a newer version saves `Team.coach`, and this version's `Team` has no such property.
/// The loaded team *carries* the key, so the next save writes `coach` back, with all that it holds.
final class Carrier {
  var snapshot: Snapshot
  var shapePool = ShapePool()
  /// The enum of each member that is a fallback case, by its position.
  private(set) var fallbacks: [Int: ObjectIdentifier]
  /// The positions of the fallback cases that have been taken for values in an archive.
  var matchedFallbacks = Set<Int>()
  /// The structs and dictionaries that have been taken for ones in an archive.
  var matchedNodes = Set<Int>()
  /// The keys that the program's class of an archived name has retired.
  let retiredKeys: (_ className: String) -> Set<String>
  /// Stands for every object that the program has deleted. The nodes after it are copies.
  let deletedNode: Int

  private let nodes: [ObjectIdentifier: Int]
  private let objectNodes: Set<Int>
  private var copiers: [ArchiveCopier] = []
  private var copiersByArchive: [ObjectIdentifier: ArchiveCopier] = [:]
  /// The nodes of the model that have gained keys.
  private var extended: [Int] = []

  init(
    _ snapshot: Snapshot, nodes: [ObjectIdentifier: Int], fallbacks: [Int: ObjectIdentifier],
    retiredKeys: @escaping (String) -> Set<String>
  ) {
    self.snapshot = snapshot
    self.nodes = nodes
    self.fallbacks = fallbacks
    self.retiredKeys = retiredKeys
    objectNodes = Set(nodes.values)
    deletedNode = snapshot.nodes.count
    self.snapshot.nodes.append(Snapshot.Node())
  }

  /// Gives the root and the objects what they were loaded with.
  func match(_ carriers: [(Int, Carried)], root: Carried?) throws(ArchiveError) {
    if let root { try match(root, at: Snapshot.rootPosition) }
    for (node, carried) in carriers {
      let copier = copier(of: carried)
      let isUnknownClass = carried.archive.leftovers.unknownClasses.contains(carried.archived.id)
      extend(node, from: carried.archived, takingClass: isUnknownClass, with: copier)
      let positions = Dictionary(snapshot.entries(of: node)) { first, _ in first }
      for (key, value) in carried.values {
        if let position = positions[key] { try copier.matcher.match(value, at: position) }
      }
    }
    for copier in copiers { try copier.matcher.finish() }
  }

  /// Takes the value at a position for a root that was loaded.
  func match(_ root: Carried, at position: Int) throws(ArchiveError) {
    try copier(of: root).matcher.match(root.archived, at: position)
  }

  /// The snapshot with all that it carries. Call it after the last match.
  func finish() throws(ArchiveError) -> Snapshot {
    for copier in copiers {
      try copier.matcher.finish()
      copier.finish()
    }
    for copier in copiers { try copier.matcher.refuseMovedCases() }
    try spreadDeletions()
    return snapshot
  }

  /// The node of an object that the model itself saves.
  func savedNode(of object: AnyObject?) -> Int? {
    let node = object.flatMap { nodes[ObjectIdentifier($0)] }
    return node.flatMap { snapshot.nodes[$0].shape == nil ? nil : $0 }
  }

  func isObject(_ node: Int) -> Bool { objectNodes.contains(node) }

  /// The positions of the model's structs that are not yet taken for any in an archive.
  func unmatchedStructs(notInside holders: [Int]) -> [Int] {
    var inside = Set<Int>()
    var waiting = holders
    while let holder = waiting.popLast() {
      guard inside.insert(holder).inserted else { continue }
      waiting += snapshot.nodes[holder].members.compactMap(snapshot.node).filter { !isObject($0) }
    }
    let positions = (0..<deletedNode).filter { !inside.contains($0) }.flatMap {
      snapshot.nodes[$0].members
    }
    return positions.filter { position in
      guard let node = snapshot.node(at: position), node < deletedNode else { return false }
      return snapshot.nodes[node].shape?.isStruct == true && !matchedNodes.contains(node)
    }
  }

  /// The positions of the structs that a value is or holds, with no object or struct between.
  func outermostStructs(at start: Int) -> [Int] {
    var structs: [Int] = []
    var waiting = [start]
    while let position = waiting.popLast() {
      guard let node = snapshot.node(at: position), !isObject(node) else { continue }
      if snapshot.nodes[node].shape?.isStruct == true {
        structs.append(position)
      } else {
        waiting += snapshot.nodes[node].members
      }
    }
    return structs
  }

  /// Whether a value is a struct with an `id`, or a collection of them.
  func hasIdentifiers(at position: Int) -> Bool {
    let structs = outermostStructs(at: position).compactMap(snapshot.node)
    return !structs.isEmpty
      && structs.allSatisfy { snapshot.entries(of: $0).contains { $0.key == "id" } }
  }

  /// Gives an object or a struct the unknown keys that it had in the archive.
  func extend(
    _ node: Int, from record: ArchivedValue, takingClass: Bool = false, with copier: ArchiveCopier
  ) {
    guard let shape = snapshot.nodes[node].shape else { return }
    let ownKeys = Set(snapshot.entries(of: node).map(\.key) + (shape.description.nilKeys ?? []))
    let entries = copier.archive.unknownEntries(of: record).filter { !ownKeys.contains($0.key) }
    guard takingClass || !entries.isEmpty else { return }

    var description = shape.description
    if let old = copier.description(of: record) {
      if takingClass { description.names = old.names }
      description.requiredKeys += entries.map(\.key).filter(old.requiredKeys.contains)
      let carriedKeys = Set(entries.map(\.key))
      description.setterKeys += old.setterKeys.filter(carriedKeys.contains)
      description.renames += old.renames.filter { carriedKeys.contains($0.present) }
    }
    var fields = shape.fields
    let oldPositions = snapshot.nodes[node].members
    var members = Array(snapshot.members[oldPositions])
    for (key, value) in entries {
      if shape.kind == .object {
        fields.append(Shape.Field(key: key, isInline: value.isInline))
      } else {
        members.append(.string(key))
      }
      members.append(copier.copy(value))
    }
    let positions = snapshot.add(members: members)
    for (old, new) in zip(oldPositions, positions) {
      let type = fallbacks.removeValue(forKey: old)
      fallbacks[new] = type
    }
    let newShape = shapePool.shared(Shape(shape.kind, description, fields: fields))
    snapshot.nodes[node] = Snapshot.Node(shape: newShape, members: positions)
    extended.append(node)
  }

  private func copier(of carried: Carried) -> ArchiveCopier {
    let key = ObjectIdentifier(carried.archive)
    if let known = copiersByArchive[key] { return known }
    let copier = ArchiveCopier(carried.archive, carrier: self)
    copiers.append(copier)
    copiersByArchive[key] = copier
    return copier
  }

  /// Deletes the copies that cannot exist without a deleted object, and takes all that is deleted
  /// out of the copied collections. Any other reference to it is written as nil.
  private func spreadDeletions() throws(ArchiveError) {
    let copies = deletedNode + 1..<snapshot.nodes.count
    var dependents: [Int: [(node: Int, key: String)]] = [:]
    for node in extended + copies {
      let requiredKeys = Set(snapshot.nodes[node].shape?.description.requiredKeys ?? [])
      guard !requiredKeys.isEmpty else { continue }
      for (key, position) in snapshot.entries(of: node) where requiredKeys.contains(key) {
        guard case .reference(let target) = snapshot.members[position] else { continue }
        dependents[target, default: []].append((node, key))
      }
    }
    var waiting = [deletedNode]
    while let deleted = waiting.popLast() {
      for (node, key) in dependents.removeValue(forKey: deleted) ?? [] {
        guard copies.contains(node) else {
          throw snapshot.locating(Self.requiredObjectIsDeleted.inside(.key(key)), in: node)
        }
        snapshot.nodes[node].shape = nil
        waiting.append(node)
      }
    }
    for node in copies { removeDeletedMembers(of: node) }
  }

  private func removeDeletedMembers(of node: Int) {
    guard let shape = snapshot.nodes[node].shape else { return }
    guard shape.kind != .object, !shape.isStruct else { return }
    func isDeleted(_ position: Int) -> Bool {
      guard case .reference = snapshot.members[position] else { return false }
      return snapshot.node(at: position) == nil
    }
    let positions = snapshot.nodes[node].members
    guard positions.contains(where: isDeleted) else { return }
    let kept = stride(from: positions.lowerBound, to: positions.upperBound, by: shape.stride)
      .map { $0..<$0 + shape.stride }.filter { !$0.contains(where: isDeleted) }
    let members = kept.flatMap { snapshot.members[$0] }
    let newPositions = snapshot.add(members: members)
    snapshot.nodes[node].members = newPositions
  }

  private static let requiredObjectIsDeleted = ArchiveError(
    .unknownKey,
    "the version that wrote this key cannot load it without an object that has been deleted since; "
      + "keep that object in the model, or name the key in @RetiredKeys")
}
