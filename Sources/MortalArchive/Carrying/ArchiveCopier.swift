/// Copies the values of one old archive into a snapshot, with none of their classes.
final class ArchiveCopier {
  let archive: SourceArchive
  unowned let carrier: Carrier

  /// The node of each value that has been copied, by its id.
  private var copies: [Int: Int] = [:]
  private var waiting: [(value: ArchivedValue, node: Int)] = []
  /// Weak properties that were loaded as nil, with the id of the object that each referred to.
  private var weakLinks: [(position: Int, target: Int)] = []
  private var descriptions: [Int: ClassDescription] = [:]
  private var retiredKeys: [String: Set<String>] = [:]

  init(_ archive: SourceArchive, carrier: Carrier) {
    self.archive = archive
    self.carrier = carrier
  }

  private(set) lazy var matcher = ValueMatcher(copier: self)

  /// The value as a member of the snapshot. What it contains is copied by ``finish()``.
  func copy(_ value: ArchivedValue) -> Snapshot.Value {
    if let loaded = archive.objects[value.id] {
      if let node = carrier.savedNode(of: loaded.object) { return .reference(node) }
      if loaded.wasInModel { return .reference(carrier.deletedNode) }
    }
    if value.classNumber == nil, let leaf = value.leaf { return leaf }
    if let node = copies[value.id] { return .reference(node) }
    let node = carrier.snapshot.nodes.count
    carrier.snapshot.nodes.append(Snapshot.Node(shape: .null))
    copies[value.id] = node
    waiting.append((value, node))
    return .reference(node)
  }

  /// Points a weak property at its old object again, if an unknown key turns out to keep that.
  func restoreWeakLink(at position: Int, to target: ArchivedValue) {
    weakLinks.append((position, target.id))
  }

  func finish() {
    while let (value, node) = waiting.popLast() {
      let (shape, members) = parts(of: value)
      let copied = members.map(copy)
      let positions = carrier.snapshot.add(members: copied)
      let shared = carrier.shapePool.shared(shape)
      carrier.snapshot.nodes[node] = Snapshot.Node(shape: shared, members: positions)
    }
    for (position, target) in weakLinks {
      if let node = copies[target] { carrier.snapshot.members[position] = .reference(node) }
    }
  }

  func description(of value: ArchivedValue) -> ClassDescription? {
    guard let number = value.classNumber else { return nil }
    if descriptions[number] == nil { descriptions[number] = value.classDescription }
    return descriptions[number]
  }

  private func parts(of value: ArchivedValue) -> (Shape, [ArchivedValue]) {
    let description = description(of: value)
    switch value.content {
    case .list:
      // A set is written as a list too, since its members are in the order of the file.
      let isOrderedSet = description?.names.contains("NSOrderedSet") == true
      let shape = description.map { Shape(isOrderedSet ? .orderedSet : .array, $0) }
      return (shape ?? .array, value.members)
    case .dictionary:
      let kind: Shape.Kind = value.family == .countedSet ? .countedSet : .record
      return (Shape(kind, description ?? Shape.dictionary.description), value.members)
    case .fields, .leaf:
      let retired = retiredKeys(ofClass: value.className ?? "")
      let entries = value.fields.filter { !retired.contains($0.key) }
      let fields = entries.map { Shape.Field(key: $0.key, isInline: $0.value.isInline) }
      let shape = Shape(.object, description ?? Shape.null.description, fields: fields)
      return (shape, entries.map(\.value))
    }
  }

  /// A retired key, such as a password, is also dropped from objects that are copied without being
  /// loaded, if the program knows their class.
  private func retiredKeys(ofClass name: String) -> Set<String> {
    if let known = retiredKeys[name] { return known }
    let keys = carrier.retiredKeys(name)
    retiredKeys[name] = keys
    return keys
  }
}
