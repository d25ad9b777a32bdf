import MortalSystem

/// What loaded objects carry. It is kept beside them, so that a class needs no extra property,
/// which `Codable`, `Sendable` and `@Observable` would all notice.
enum CarriedKeys {
  /// Sharing it is safe: the object is only compared by its address.
  private struct Entry: @unchecked Sendable {
    weak var object: AnyObject?
    let carried: Carried
  }

  private struct State {
    var entries: [ObjectIdentifier: Entry] = [:]
    /// The size of the archives that were added since the entries of dead objects were removed.
    var growth = 0
  }

  private static let state = Guarded(State())

  static func add(_ carriers: [(object: AnyObject, carried: Carried)], archiveSize: Int) {
    state.withLock { state in
      // A sweep visits every entry, so it waits until as much has been added.
      state.growth += archiveSize
      if state.growth >= state.entries.count {
        state.entries = state.entries.filter { $0.value.object != nil }
        state.growth = 0
      }
      for (object, carried) in carriers {
        state.entries[ObjectIdentifier(object)] = Entry(object: object, carried: carried)
      }
    }
  }

  /// The nodes whose objects carry something.
  static func carriers(among nodes: some Sequence<(Int, AnyObject)>) -> [(Int, Carried)] {
    let entries = state.withLock { $0.entries }
    guard !entries.isEmpty else { return [] }
    return nodes.compactMap { node, object in
      // A dead object's entry may have the address of a new object.
      guard let entry = entries[ObjectIdentifier(object)], entry.object === object else {
        return nil
      }
      return (node, entry.carried)
    }
  }
}
