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
  func refuseStrangers() throws(ArchiveError) {
    for node in strangers.sorted() {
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
