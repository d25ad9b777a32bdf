/// The last pass: runs the hooks, and checks what they leave.
extension Loader {
  /// Runs each object's `didLoad` after those of all that it owns, as far as cycles allow.
  func runFirstHooks(of new: Range<Int>) throws(ArchiveError) {
    for node in try leavesFirst(new) where nodes[node].layout.kind == .object {
      try run(nodes[node].layout.didLoad, of: node)
      hooked.append(node)
    }
  }

  /// Runs each `didLoadAll` in the same order. A hook that reads an old key may add objects.
  func runSecondHooks() throws(ArchiveError) {
    var next = 0
    while next < hooked.count {
      let node = hooked[next]
      try run(nodes[node].layout.didLoadAll, of: node)
      next += 1
    }
  }

  func run(_ hook: Layout.Hook?, of node: Int) throws(ArchiveError) {
    guard let hook, let instance = nodes[node].instance else { return }
    do { try hook(instance) { context(of: node) } } catch {
      // An error of a load that the hook began has its whole path already.
      throw error as? ArchiveError ?? locating(ArchiveError(wrapping: error), in: node)
    }
  }

  /// Refuses a value that was made of defaults alone, unless its hook took something from the file.
  func refuseUnrecognizedValues() throws(ArchiveError) {
    for node in unrecognizedNodes.sorted() {
      let id = nodes[node].archived.id
      let keys = leftovers.unknownKeys[id] ?? []
      guard keysRead.keys(of: id).isDisjoint(with: keys) else { continue }
      throw locating(.noKeyInCommon(with: nodes[node].layout.type, found: keys), in: node)
    }
  }

  /// The keys of a node's properties that the file lacks.
  func missingKeys(of node: Int) -> [String] {
    let fields = nodes[node].layout.fields
    return fields.indices.filter { slots[nodes[node].firstSlot + $0] < 0 }.map { fields[$0].key }
  }

  private func context(of node: Int) -> LoadContext {
    // A struct's hook runs in the middle of a load, which cannot be joined.
    LoadContext(
      missingKeys: Set(missingKeys(of: node)), archived: nodes[node].archived,
      loader: nodes[node].layout.isObject ? self : nil)
  }
}

extension ArchiveError {
  static func noKeyInCommon(with type: Any.Type, found keys: [String]) -> ArchiveError {
    let sample = keys.sorted().prefix(5).map { $0.prefix(80) }.joined(separator: ", ")
    return ArchiveError(
      .mismatch,
      "\(type) has none of the keys that the file has here (\(sample)); if they were renamed, add "
        + "@ArchiveKey(formerly:), and if they were removed, @RetiredKeys")
  }
}

// MARK: Hashes, which connections and hooks may change

extension Loader {
  /// Refuses a set or a dictionary that has fewer members than the file, since some were equal.
  func checkCount(_ count: Int, inFile expected: Int, of members: AnyCodec? = nil)
    throws(ArchiveError)
  {
    guard count < expected else { return }
    if members?.mayFallBack == true, !leftovers.unknownCases.isEmpty {
      throw ArchiveError(
        .mismatch,
        "two members of a set, or two keys, are equal once loaded, since each case that this "
          + "version does not know loads as the @ArchiveFallback case; add the cases, or use an array"
      )
    }
    throw ArchiveError(
      .mismatch,
      "two members of a set, or two keys, are equal once loaded; use an array, or compare them "
        + "by their identity or by archived plain values that differ")
  }

  /// Has the members' hashes checked again, once the graph is connected and after the hooks.
  func watchHashes(of members: some Collection<some Hashable>, in archived: ArchivedValue) {
    guard !members.isEmpty else { return }
    let hashes = members.map(\.hashValue)
    hashChecks.append(
      HashCheck(archived: archived) { members.lazy.map(\.hashValue).elementsEqual(hashes) })
  }

  func verifyHashes(_ checks: some Sequence<HashCheck>) throws(ArchiveError) {
    guard let failed = checks.first(where: { !$0.passes() }) else { return }
    let message =
      "the hashes of this collection's members changed while the model was loaded; make it a var "
      + "of a class, or hash them on their archived plain values or their identity"
    throw table.locating(ArchiveError(.unsupported, message), in: failed.archived)
  }

  /// Mends the collections whose members hash on something that a hook has set.
  func refillChangedSets() throws(ArchiveError) {
    let failed = hashChecks.filter { !$0.passes() }
    try verifyHashes(failed.filter { $0.connection == nil })
    for connection in failed.compactMap(\.connection) {
      guard let archived = archived(connection.field, of: connection.node),
        let owner = nodes[connection.node].instance
      else { continue }
      let field = nodes[connection.node].layout.fields[connection.field]
      do throws(ArchiveError) {
        // A hook that has changed the collection itself has the last word.
        guard try field.holds(archived, in: owner, with: self) else { continue }
        _ = try field.assign(archived, to: owner, with: self)
      } catch {
        throw locating(error, in: connection.node)
      }
    }
  }
}
