extension Loader {
  func object(for archived: ArchivedValue) -> AnyObject? {
    objectNode(archived.id).flatMap { nodes[$0].instance }
  }

  func value(for archived: ArchivedValue, as layout: Layout) throws(ArchiveError) -> AnyObject {
    guard let node = valueNodes[ValueKey(id: archived.id, layout: ObjectIdentifier(layout))],
      let instance = nodes[node].instance
    else { preconditionFailure("a value is made before what holds it") }
    if nodes[node].isUsed { try spend(nodes[node].weight) } else { weight += nodes[node].weight }
    nodes[node].isUsed = true
    return instance
  }

  func decode<Value>(_ archived: ArchivedValue, for field: Field) throws(ArchiveError) -> Value {
    let codec = unsafeDowncast(field.codec, to: Codec<Value>.self)
    do {
      return field.owns ? try codec.decode(archived, with: self) : try borrow(archived, with: codec)
    } catch {
      throw error.inside(.key(field.key))
    }
  }

  /// Reads a weak or an unowned reference, whose object exists only if something else owns it.
  @inline(never) private func borrow<Value>(_ archived: ArchivedValue, with codec: Codec<Value>)
    throws(ArchiveError) -> Value
  {
    guard objectNode(archived.id) == nil, archived.isRecord, archived.classNumber != nil else {
      return try codec.decode(archived, with: self)
    }
    if let nothing = codec.blank { return nothing }
    throw ArchiveError(
      .unsupported,
      "this unowned reference would dangle, since nothing that is loaded owns its object")
  }

  /// Refuses to lose members that turned out equal, now or once the graph is connected.
  func checkHashes<Members: Collection>(
    of members: Members, in archived: ArchivedValue, count: Int,
    _ contains: @escaping (Members.Element) -> Bool
  ) throws(ArchiveError) {
    guard members.count == count else {
      throw ArchiveError(.mismatch, "two members of a set, or two keys, are equal once loaded")
    }
    hashChecks.append((archived, { members.allSatisfy(contains) }))
  }

  func build(_ new: Range<Int>) throws(ArchiveError) {
    var walk = DependencyWalk(nodes: new)
    for node in new where nodes[node].layout.isObject { try make(node, &walk) }
    // An object's hash may depend on what it is connected to, so sets are filled last.
    var (hashed, hashes) = ([Connection](), [ObjectIdentifier: Bool]())
    for connection in connections {
      let codec = nodes[connection.node].layout.fields[connection.field].codec
      let isHashed = hashes[ObjectIdentifier(codec)] ?? codec.reaches { $0.hashesNodes }
      hashes[ObjectIdentifier(codec)] = isHashed
      if isHashed { hashed.append(connection) } else { try connect(connection, &walk) }
    }
    for connection in hashed.reversed() { try connect(connection, &walk) }
    for node in new { try make(node, &walk) }
    for node in new {
      for field in nodes[node].layout.restored {
        try connect(Connection(node: node, field: field, needs: 0..<0), &walk)
      }
    }
  }

  func verifyHashes() throws(ArchiveError) {
    for (archived, passes) in hashChecks where !passes() {
      let message =
        "the hashes of this collection's members changed when the graph was connected; "
        + "hash them on their plain values or their identity"
      throw table.locating(ArchiveError(.unsupported, message), in: archived)
    }
    hashChecks = []
  }

  /// Runs an object's hook after those of all that it owns, as far as cycles allow.
  func runHooks(of new: Range<Int>) throws(ArchiveError) {
    var walk = DependencyWalk(nodes: new, passesOverCycles: true)
    for node in new {
      _ = try walk.visit(
        node, needs: { nodes[$0].needs.lowerBound..<nodes[$0].endOfNeeds },
        target: { needs[$1] >= 0 ? needs[$1] : nil }, finish: runHook)
    }
  }

  func context(of node: Int) -> LoadContext {
    let missing = nodes[node].layout.fields.enumerated().filter {
      archived($0.offset, of: node) == nil
    }
    // A struct's hook runs in the middle of a load, which cannot be joined.
    return LoadContext(
      missingKeys: Set(missing.map(\.element.key)), archived: nodes[node].archived,
      loader: nodes[node].layout.isObject ? self : nil)
  }

  private func runHook(of node: Int) throws(ArchiveError) {
    guard let hook = nodes[node].layout.didLoad, let object = nodes[node].instance else { return }
    do { try hook(object) { context(of: node) } } catch {
      // An error of a load that the hook began has its whole path already.
      throw error as? ArchiveError ?? locating(ArchiveError(wrapping: error), in: node)
    }
  }

  private func objectNode(_ id: Int) -> Int? {
    id < objectNodes.count && objectNodes[id] >= 0 ? Int(objectNodes[id]) : nil
  }

  private func neededNode(at position: Int) -> Int? {
    needs[position] >= 0 ? needs[position] : objectNode(~needs[position])
  }

  private func make(_ node: Int, _ walk: inout DependencyWalk) throws(ArchiveError) {
    let cycle = try walk.visit(
      node, needs: { nodes[$0].needs }, target: { neededNode(at: $1) }, finish: construct)
    guard let cycle else { return }
    let names = cycle.map { nodes[$0].layout }.filter(\.isObject).map(\.name)
    throw locating(.inexpressibleCycle(through: names), in: cycle[0])
  }

  private func construct(_ node: Int) throws(ArchiveError) {
    let layout = nodes[node].layout
    weight = 1
    do {
      let instance = try layout.make(_Reader(loader: self, node: node, layout: layout))
      (nodes[node].instance, nodes[node].weight) = (instance, weight)
      made.append(node)
      for position in layout.withSetters {
        guard let archived = archived(position, of: node) else { continue }
        _ = try layout.fields[position].assign(archived, to: instance, with: self)
      }
    } catch {
      throw locating(ArchiveError(wrapping: error), in: node)
    }
  }

  private func connect(_ connection: Connection, _ walk: inout DependencyWalk) throws(ArchiveError)
  {
    guard let archived = archived(connection.field, of: connection.node),
      let owner = nodes[connection.node].instance
    else { return }
    for position in connection.needs {
      if let node = neededNode(at: position) { try make(node, &walk) }
    }
    let field = nodes[connection.node].layout.fields[connection.field]
    do {
      if let undo = try field.assign(archived, to: owner, with: self) { undoings.append(undo) }
    } catch {
      throw locating(error, in: connection.node)
    }
  }
}
