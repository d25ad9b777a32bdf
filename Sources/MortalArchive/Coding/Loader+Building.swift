/// The second and third passes: makes the nodes, and then connects their variables.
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
    guard let nothing = codec.blank else {
      throw ArchiveError(
        .unsupported,
        "this unowned reference would dangle, since nothing that is loaded owns its object")
    }
    leftovers.unloadedTargets.insert(archived.id)
    return nothing
  }

  func build(_ new: Range<Int>) throws(ArchiveError) {
    var walk = DependencyWalk(nodes: new)
    let (unhashed, hashed) = connectionsByHashing()
    let plain = coding.hasNodes ? try buildLeavesFirst(new, connections: unhashed, &walk) : unhashed
    for node in new where nodes[node].layout.isObject { try make(node, &walk) }
    // An object's hash may depend on what it is connected to, so sets are filled last.
    for connection in plain + hashed.reversed() { try connect(connection, &walk) }
    for node in new { try make(node, &walk) }
    guard hasRunWrapperCode else { return }
    try undoWrapperCode(in: new.filter { nodes[$0].layout.isObject })
    hasRunWrapperCode = false
  }

  private func connectionsByHashing() -> (plain: [Connection], hashed: [Connection]) {
    var plain: [Connection] = []
    var hashed: [Connection] = []
    for connection in connections {
      if nodes[connection.node].layout.fields[connection.field].codec.mayHashNodes {
        hashed.append(connection)
      } else {
        plain.append(connection)
      }
    }
    return (plain, hashed)
  }

  /// Finishes what an object holds before the object, so that `init(coder:)` sees whole objects.
  ///
  /// Returns the connections that have to wait, since they close a cycle.
  private func buildLeavesFirst(
    _ new: Range<Int>, connections: [Connection], _ walk: inout DependencyWalk
  ) throws(ArchiveError) -> [Connection] {
    let connectionsByNode = Dictionary(grouping: connections, by: \.node)
    var waiting: [Connection] = []
    for node in try leavesFirst(new) {
      try make(node, &walk)
      for connection in connectionsByNode[node] ?? [] {
        let targets = connection.needs.compactMap(neededNode)
        if targets.allSatisfy({ nodes[$0].instance != nil }) {
          try connect(connection, &walk)
        } else {
          waiting.append(connection)
        }
      }
    }
    return waiting
  }

  /// The nodes, each after all that it owns, as far as cycles allow.
  func leavesFirst(_ new: Range<Int>) throws(ArchiveError) -> [Int] {
    var walk = DependencyWalk(nodes: new, passesOverCycles: true)
    var order: [Int] = []
    for node in new {
      _ = try walk.visit(
        node, needs: { nodes[$0].needs.lowerBound..<nodes[$0].endOfNeeds },
        target: { needs[$1] >= 0 ? needs[$1] : nil }, finish: { order.append($0) })
    }
    return order
  }

  /// Sets each plain variable once more, and refuses a wrapper that does not give what was saved.
  private func undoWrapperCode(in affected: [Int]) throws(ArchiveError) {
    // The collections that are read again here are being watched already.
    let checkCount = hashChecks.count
    defer { hashChecks.removeSubrange(checkCount...) }
    try forEachVariable(of: affected) { field, archived, owner throws(ArchiveError) in
      if field.isWrapped, try field.holds(archived, in: owner, with: self) { return }
      _ = try field.assign(archived, to: owner, with: self)
    }
    try forEachVariable(of: affected) { field, archived, owner throws(ArchiveError) in
      guard try !field.holds(archived, in: owner, with: self) else { return }
      let message =
        "a property wrapper or an observer changes this value when it is loaded; keep the wrapped "
        + "value in a stored var of the wrapper, or mark the property @NotArchived"
      throw ArchiveError(.unsupported, message).inside(.key(field.key))
    }
  }

  private func forEachVariable(
    of owners: [Int], _ body: (Field, ArchivedValue, AnyObject) throws(ArchiveError) -> Void
  ) throws(ArchiveError) {
    for node in owners {
      guard let owner = nodes[node].instance else { continue }
      for (position, field) in nodes[node].layout.fields.enumerated() where field.isVariable {
        guard let archived = archived(position, of: node) else { continue }
        do { try body(field, archived, owner) } catch { throw locating(error, in: node) }
      }
    }
  }

  private func neededNode(at position: Int) -> Int? {
    needs[position] >= 0 ? needs[position] : objectNode(~needs[position])
  }

  private func make(_ node: Int, _ walk: inout DependencyWalk) throws(ArchiveError) {
    let cycle = try walk.visit(
      node, needs: { nodes[$0].needs }, target: { neededNode(at: $1) }, finish: construct)
    guard let cycle else { return }
    let objects = cycle.map { nodes[$0] }.filter { $0.layout.isObject && $0.archived.family == nil }
    throw locating(.inexpressibleCycle(through: objects.map(\.layout.name)), in: cycle[0])
  }

  private func construct(_ node: Int) throws(ArchiveError) {
    let layout = nodes[node].layout
    weight = 1
    do {
      let instance = try layout.make(_Reader(loader: self, node: node, layout: layout))
      nodes[node].instance = instance
      made.append(node)
      for position in layout.setAfterInit {
        guard let archived = archived(position, of: node) else { continue }
        _ = try layout.fields[position].assign(archived, to: instance, with: self)
      }
    } catch let failure as CodingLoader.Failure {
      return coding.postpone(failure, of: nodes[node].archived)
    } catch {
      throw locating(ArchiveError(wrapping: error), in: node)
    }
    nodes[node].weight = weight
    // An initialiser can only set a wrapper that has no default through the wrapper's own code.
    if layout.wrapped.contains(where: { !layout.fields[$0].traits.contains(.hasDefault) }) {
      hasRunWrapperCode = true
    }
    guard layout.kind == .structure else { return }
    if hasRunWrapperCode, !layout.wrapped.isEmpty { try undoWrapperCode(in: [node]) }
    try run(layout.didLoad, of: node)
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
    let firstCheck = hashChecks.count
    do {
      if let undo = try field.assign(archived, to: owner, with: self) { undoActions.append(undo) }
    } catch {
      throw locating(error, in: connection.node)
    }
    for check in firstCheck..<hashChecks.count { hashChecks[check].connection = connection }
  }
}
