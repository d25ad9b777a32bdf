/// Walks a model breadth first and copies it into a snapshot.
final class SnapshotWriter {
  private struct Job {
    let node: Int
    /// `nil` for an object that is only `NSCoding`, or one of Foundation's.
    let layout: Layout?
    let instance: AnyObject
  }

  let catalog = Catalog()
  let nesting = CodableNesting()
  /// The members of the nodes that are being written, innermost last.
  var stack: [Snapshot.Value] = []
  var shapePool = ShapePool()
  /// What has to be loaded on trial before the snapshot may be written.
  var trial = TrialLoad()
  /// The node and the key whose value is being written, unless that is the root.
  private(set) var place: (node: Int, field: Field)?
  /// Whether the object that is being written has `@BoxedNumbers`.
  private(set) var boxesNumbers = false
  /// False while the target of a weak or an unowned reference is being written.
  var isOwning = true

  /// Whether an object is written as its address, and not entered.
  private let stopsAtObjects: Bool
  private var snapshot = Snapshot()
  /// Finished jobs stay, so that no object dies and gives its address to another.
  private var jobs: [Job] = []
  private var notOwned: [AnyObject] = []
  private var codableObjects: [ObjectIdentifier: AnyObject] = [:]
  private var nodes: [ObjectIdentifier: Int] = [:]
  private var shapes: [ObjectIdentifier: Shape] = [:]
  private var classesByName: [String: AnyClass] = [:]
  /// The enum of each node that wraps a fallback case.
  private var fallbackTypes: [Int: ObjectIdentifier] = [:]
  /// Unowned references that cannot be nil, whose objects something else must own.
  private var borrowed: [(holder: Int, key: String, target: Int)] = []
  /// The roots that other loads have given the program, by their types.
  private var nestedRoots: [ObjectIdentifier: NestedRoots] = [:]
  /// The nodes of the values that have one of those types.
  private var possibleRoots: [ObjectIdentifier: [Int]] = [:]

  private init(stopsAtObjects: Bool) { self.stopsAtObjects = stopsAtObjects }

  /// A snapshot that is known to load, with the keys that its objects and its root bring along.
  ///
  /// - Parameter queue: That of the file which is saved, if there is one.
  static func snapshot<Root>(of root: Root, for queue: FileQueue? = nil) throws(ArchiveError)
    -> Snapshot
  {
    let sources = RootKeys.sources(for: Root.self, savedIn: queue)
    let writer = SnapshotWriter(stopsAtObjects: false)
    writer.nestedRoots = RootKeys.nestedRoots(in: Root.self, savedIn: queue)
    let fallbacks = try writer.write(root, with: writer.catalog.linkedCodec(for: Root.self))
    try writer.trial.run(
      on: &writer.snapshot, as: Root.self, classes: Array(writer.classesByName.values))

    let carriers = CarriedKeys.carriers(among: writer.jobs.lazy.map { ($0.node, $0.instance) })
    guard !sources.isEmpty || !carriers.isEmpty || !writer.possibleRoots.isEmpty else {
      RootKeys.noteSave(of: Root.self, in: queue, carrying: nil, residents: [:])
      return writer.snapshot
    }
    // What is carried has cycles that only the program that wrote it can judge.
    try writer.snapshot.checkCycles()
    let classes = writer.catalog.classLayouts
    let carrier = Carrier(writer.snapshot, nodes: writer.nodes, fallbacks: fallbacks) { name in
      classes.first { $0.isNameInAnyModule(name) }?.retiredKeys ?? []
    }
    let carried = try sources.carried(byRootOf: carrier)
    try carrier.match(carriers, root: carried)
    let residents = try writer.placeNestedRoots(with: carrier)
    let snapshot = try carrier.finish()
    RootKeys.noteSave(of: Root.self, in: queue, carrying: carried, residents: residents)
    return snapshot
  }

  /// A snapshot of one value, in which each object is only its address.
  static func shallowSnapshot<Value>(of value: Value, with codec: Codec<Value>) -> Snapshot? {
    let writer = SnapshotWriter(stopsAtObjects: true)
    return (try? writer.write(value, with: codec)).map { _ in writer.snapshot }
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

  func add(value: AnyObject, as layout: Layout) throws(ArchiveError) -> Snapshot.Value {
    let shape = try shape(of: value, layout)
    jobs.append(Job(node: snapshot.nodes.count, layout: layout, instance: value))
    return add(shape, [])
  }

  /// Notes a struct or a collection, in case it was loaded as the root of another archive.
  func noting(_ value: Snapshot.Value, as type: Any.Type) -> Snapshot.Value {
    if nestedRoots[ObjectIdentifier(type)] != nil, case .reference(let node) = value {
      possibleRoots[ObjectIdentifier(type), default: []].append(node)
    }
    return value
  }

  /// Adds an enum's fallback case, which may stand for a case that a newer program wrote.
  func add(fallbackCase: Snapshot.Value, of type: Any.Type) -> Snapshot.Value {
    fallbackTypes[snapshot.nodes.count] = ObjectIdentifier(type)
    return add(.fallbackCase, [fallbackCase])
  }

  func add(object: AnyObject, probably declared: Layout?) throws(ArchiveError) -> Snapshot.Value {
    if stopsAtObjects { return address(of: object) }
    let node = node(for: object)
    if isOwning, snapshot.nodes[node].shape == nil {
      let layout =
        if let declared, declared.type == type(of: object) { declared } else {
          try catalog.linkedLayout(of: type(of: object))
        }
      snapshot.nodes[node].shape = try shape(of: object, layout)
      jobs.append(Job(node: node, layout: layout, instance: object))
    }
    return .reference(node)
  }

  /// Adds an object that ``CodedParts`` can take apart.
  func add(codingObject object: AnyObject) -> Snapshot.Value {
    if stopsAtObjects { return address(of: object) }
    let node = node(for: object)
    if isOwning, snapshot.nodes[node].shape == nil {
      // The real shape is known once the object has encoded itself.
      snapshot.nodes[node].shape = .null
      jobs.append(Job(node: node, layout: nil, instance: object))
    }
    return .reference(node)
  }

  /// Refuses an object of a `Codable` class that would load as another class, or as two objects.
  func check(codableObject object: AnyObject, declared: Any.Type) throws(ArchiveError) {
    let actual: AnyClass = type(of: object)
    guard actual == declared else {
      throw ArchiveError(
        .unsupported,
        "this \(actual) would load as a \(declared), since Codable does not store the class; "
          + "mark both classes @Archivable")
    }
    guard codableObjects.updateValue(object, forKey: ObjectIdentifier(object)) == nil else {
      throw ArchiveError(
        .unsupported,
        "this \(actual) is also held elsewhere, and would load as two objects, since Codable does "
          + "not store identity; mark the class @Archivable")
    }
  }

  private func placeNestedRoots(with carrier: Carrier) throws(ArchiveError)
    -> [ObjectIdentifier: [NestedRoots.Resident]]
  {
    var residents: [ObjectIdentifier: [NestedRoots.Resident]] = [:]
    // The order of a dictionary would differ from run to run.
    for (type, nodes) in possibleRoots.sorted(by: { $0.value[0] < $1.value[0] }) {
      residents[type] = try nestedRoots[type]?.place(among: nodes, with: carrier)
    }
    return residents
  }

  private func address(of object: AnyObject) -> Snapshot.Value {
    .unsigned(UInt64(UInt(bitPattern: ObjectIdentifier(object))))
  }

  private func node(for object: AnyObject) -> Int {
    let next = snapshot.nodes.count
    let node = nodes.value(for: ObjectIdentifier(object), addingIfAbsent: next)
    guard node == next else { return node }
    snapshot.nodes.append(Snapshot.Node())
    if !isOwning { notOwned.append(object) }
    return node
  }

  /// Returns the enum of each member that is a fallback case, by its position.
  private func write<Root>(_ root: Root, with codec: Codec<Root>) throws(ArchiveError)
    -> [Int: ObjectIdentifier]
  {
    let value = try codec.encode(root, with: self)
    snapshot.root = value
    var next = 0
    while next < jobs.count {
      let job = jobs[next]
      if let layout = job.layout { try run(job, layout) } else { try runCoding(job) }
      next += 1
    }
    for (holder, key, target) in borrowed where snapshot.nodes[target].shape == nil {
      let message =
        "this unowned reference would dangle, since nothing that is saved owns its object; "
        + "save the owner instead, or make the property weak"
      throw snapshot.locating(ArchiveError(.unsupported, message).inside(.key(key)), in: holder)
    }
    if trial.needsWholeModel { listSetterKeys() }
    return fallbackTypes.isEmpty ? [:] : unwrapFallbackCases()
  }

  private func run(_ job: Job, _ layout: Layout) throws(ArchiveError) {
    let isObject = layout.isObject
    boxesNumbers = layout.boxesNumbers
    for field in layout.fields {
      isOwning = field.owns
      place = (job.node, field)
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
    for position in layout.wrapped where !layout.fields[position].isKeptAsItIs(in: job.instance) {
      trial.needsWholeModel = true
    }
    let members = takeMembers(from: 0)
    snapshot.nodes[job.node].members = members
  }

  private func runCoding(_ job: Job) throws(ArchiveError) {
    boxesNumbers = false
    do {
      let parts = try CodedParts(of: job.instance)
      if parts.shape.className == "NSTimeZone" { try FoundationValue.checkTimeZone(job.instance) }
      if parts.runsOwnCode { try register(type(of: job.instance), as: parts.shape.className) }
      if parts.needsTrial { trial.needsWholeModel = true }
      try parts.write(with: self)
      snapshot.nodes[job.node].shape = shapePool.shared(parts.shape)
    } catch {
      throw snapshot.locating(error, in: job.node)
    }
    let members = takeMembers(from: 0)
    snapshot.nodes[job.node].members = members
  }

  /// Tells later loads which wrappers have a variable that is not their value.
  ///
  /// A load could not see it for itself: in a new process the first index into a global table is 0,
  /// and so is many a default value.
  private func listSetterKeys() {
    for job in jobs {
      guard let layout = job.layout, let shape = snapshot.nodes[job.node].shape else { continue }
      var description = shape.description
      description.setterKeys = layout.fields.filter(\.needsSetter).map(\.key)
      guard !description.setterKeys.isEmpty else { continue }
      let listing = Shape(shape.kind, description, fields: shape.fields)
      snapshot.nodes[job.node].shape = shapePool.shared(listing)
    }
  }

  private func takeMembers(from start: Int) -> Range<Int> {
    let members = snapshot.add(members: stack[start...])
    stack.removeSubrange(start...)
    return members
  }

  /// Puts each fallback case in place of the node that wraps it, and returns those positions.
  private func unwrapFallbackCases() -> [Int: ObjectIdentifier] {
    var types: [Int: ObjectIdentifier] = [:]
    for position in snapshot.members.indices {
      guard let node = snapshot.node(at: position), let type = fallbackTypes[node] else { continue }
      snapshot.members[position] = snapshot.members[snapshot.nodes[node].members.lowerBound]
      types[position] = type
    }
    return types
  }

  private func shape(of instance: AnyObject, _ layout: Layout) throws(ArchiveError) -> Shape {
    if let known = shapes[ObjectIdentifier(layout)] { return known }
    if let field = layout.fields.first(where: \.isOmittedByCodingKeys) {
      let message =
        "the CodingKeys of \(layout.type) leave this property out; "
        + "mark it @NotArchived, or give it an @ArchiveKey to save it"
      throw ArchiveError(.unsupported, message).inside(.key(field.key))
    }
    if layout.isObject { try checkSuperclasses(of: instance, layout) }
    let shape = Shape(layout)
    shapes[ObjectIdentifier(layout)] = shape
    return shape
  }

  private func checkSuperclasses(of object: AnyObject, _ layout: Layout) throws(ArchiveError) {
    let ancestors = sequence(first: type(of: object) as AnyClass, next: _getSuperclass)
    for ancestor: AnyClass in ancestors.dropFirst(layout.levels.count)
    where !StoredField.all(declaredBy: ancestor).isEmpty {
      throw ArchiveError(
        .unsupported,
        "\(layout.type) inherits stored properties from \(ancestor), which needs @Archivable too")
    }
    for level in layout.levels {
      if let type = level.type as? AnyClass { try register(type, as: level.name) }
    }
  }

  private func register(_ type: AnyClass, as name: String) throws(ArchiveError) {
    guard classesByName.value(for: name, addingIfAbsent: type) == type else {
      throw ArchiveError(
        .unsupported, "two classes are called \(name); give one @Archivable(name:)")
    }
  }
}

extension Shape {
  /// The shape of an object, a struct, or the associated values of a case.
  fileprivate convenience init(_ layout: Layout) {
    let requiredKeys = layout.fields.filter(\.requiresObject).map(\.key)
    guard layout.isObject else {
      self.init(struct: .record, requiredKeys: requiredKeys, renames: layout.renames)
      return
    }
    let names = layout.levels.reversed().map(\.name) + ["NSObject"]
    let fields = layout.fields.map {
      Field(
        key: $0.key, isInline: $0.codec.isInline && !layout.boxesNumbers,
        isConnected: $0.timing == .connection)
    }
    let description = ClassDescription(
      names: names, requiredKeys: requiredKeys, renames: layout.renames)
    self.init(.object, description, fields: fields)
  }
}

extension SnapshotWriter {
  func add(untyped value: Any?) throws(ArchiveError) -> Snapshot.Value {
    switch UntypedValue(value) {
    case .leaf(let leaf): leaf
    case .archivable(let object): try add(object: object, probably: nil)
    case .coding(let object): add(codingObject: object)
    }
  }
}

extension CodedParts {
  /// Puts the members on the writer's stack.
  fileprivate func write(with writer: SnapshotWriter) throws(ArchiveError) {
    for (offset, member) in members.enumerated() {
      let value: Snapshot.Value
      do {
        switch member {
        case .inline(let leaf): value = leaf
        case .owned(let object):
          writer.isOwning = true
          value = try writer.add(untyped: object)
        case .conditional(let object):
          writer.isOwning = false
          value = try writer.add(untyped: object)
        }
      } catch {
        throw error.inside(
          shape.kind == .object ? .key(shape.fields[offset].key) : .position(offset))
      }
      writer.stack.append(value)
    }
  }
}
