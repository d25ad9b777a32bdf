/// Walks a model breadth first and copies it into a snapshot.
final class SnapshotWriter {
  private struct Job {
    let node: Int
    let layout: Layout
    let instance: AnyObject
  }

  let catalog = Catalog()
  /// The members of the nodes that are being written, innermost last.
  var stack: [Snapshot.Value] = []
  let nesting = CodableNesting()

  private var snapshot = Snapshot()
  /// Finished jobs stay, so that no object dies and gives its address to another.
  private var jobs: [Job] = []
  private var notOwned: [AnyObject] = []
  private var nodes: [ObjectIdentifier: Int] = [:]
  private var shapes: [ObjectIdentifier: Shape] = [:]
  private var isOwning = true
  /// Unowned references that cannot be nil, whose objects something else must own.
  private var borrowed: [(holder: Int, key: String, target: Int)] = []

  static func snapshot<Root>(of root: Root) throws(ArchiveError) -> Snapshot {
    let writer = SnapshotWriter()
    let value = try writer.catalog.linkedCodec(for: Root.self).encode(root, with: writer)
    writer.snapshot.root = value
    try writer.runJobs()
    return writer.snapshot
  }

  func add(_ shape: Shape, _ members: [Snapshot.Value]) -> Snapshot.Value {
    stack += members
    return close(shape, from: stack.count - members.count)
  }

  /// Makes a node of the members on the stack from `start` on.
  func close(_ shape: Shape, from start: Int) -> Snapshot.Value {
    let members = takeMembers(from: start)
    snapshot.nodes.append(Snapshot.Node(shape: shape, members: members))
    return .reference(snapshot.nodes.count - 1)
  }

  func add(value: AnyObject, as layout: Layout) -> Snapshot.Value {
    jobs.append(Job(node: snapshot.nodes.count, layout: layout, instance: value))
    return add(.record, [])
  }

  func add(object: AnyObject, probably declared: Layout?) throws(ArchiveError) -> Snapshot.Value {
    let next = snapshot.nodes.count
    let node = nodes.value(for: ObjectIdentifier(object), addingIfAbsent: next)
    if node == next { snapshot.nodes.append(Snapshot.Node()) }
    if !isOwning {
      if node == next { notOwned.append(object) }
    } else if snapshot.nodes[node].shape == nil {
      let layout =
        if let declared, declared.type == type(of: object) { declared } else {
          try catalog.linkedLayout(of: type(of: object))
        }
      snapshot.nodes[node].shape = try shape(of: object, layout)
      jobs.append(Job(node: node, layout: layout, instance: object))
    }
    return .reference(node)
  }

  private func runJobs() throws(ArchiveError) {
    var next = 0
    while next < jobs.count {
      try run(jobs[next])
      next += 1
    }
    for (holder, key, target) in borrowed where snapshot.nodes[target].shape == nil {
      let message =
        "this unowned reference would dangle, since nothing that is saved owns its object; "
        + "save the owner instead, or make the property weak"
      throw snapshot.locating(ArchiveError(.unsupported, message).inside(.key(key)), in: holder)
    }
  }

  private func run(_ job: Job) throws(ArchiveError) {
    let isObject = job.layout.isObject
    for field in job.layout.fields {
      isOwning = field.owns
      do {
        let value = try field.encode(of: job.instance, with: self)
        if !isOwning, !field.codec.isOptional, case .reference(let target) = value {
          borrowed.append((job.node, field.key, target))
        }
        if !isObject { stack.append(.string(field.key)) }
        stack.append(value)
      } catch {
        throw snapshot.locating(error.inside(.key(field.key)), in: job.node)
      }
    }
    let members = takeMembers(from: 0)
    snapshot.nodes[job.node].members = members
  }

  private func takeMembers(from start: Int) -> Range<Int> {
    let first = snapshot.members.count
    snapshot.members += stack[start...]
    stack.removeSubrange(start...)
    return first..<snapshot.members.count
  }

  private func shape(of object: AnyObject, _ layout: Layout) throws(ArchiveError) -> Shape {
    if let known = shapes[ObjectIdentifier(layout)] { return known }
    let ancestors = sequence(first: Mirror(reflecting: object), next: \.superclassMirror)
    for mirror in ancestors.dropFirst(layout.levels.count) where !mirror.children.isEmpty {
      throw ArchiveError(
        .unsupported,
        "\(layout.type) inherits stored properties from \(mirror.subjectType), which needs @Archivable too"
      )
    }
    if shapes.values.contains(where: { $0.classNames[0] == layout.name }) {
      throw ArchiveError(
        .unsupported, "two classes are called \(layout.name); give one @Archivable(name:)")
    }
    let shape = Shape(layout)
    shapes[ObjectIdentifier(layout)] = shape
    return shape
  }
}
