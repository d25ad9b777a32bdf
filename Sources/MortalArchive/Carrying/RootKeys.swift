import MortalSystem

/// What the root of each loaded file carries, when that root is a value and not an object.
///
/// A value has no identity to keep its unknown keys with, so they are kept with its file.
enum RootKeys {
  private struct State {
    /// The types that each file has been loaded or saved as, by its path.
    var types: [String: Set<ObjectIdentifier>] = [:]
    /// The roots that carry something, by their type and their path.
    var sources: [ObjectIdentifier: [String: RootSources.Source]] = [:]
  }

  private static let state = Guarded(State())

  /// What a root of this type may have been loaded from, when it is saved to a file or to none.
  static func sources(for type: Any.Type, savedIn queue: FileQueue?) -> RootSources {
    let type = key(of: type)
    if let queue, queue.isFileAbsent { forget(queue.canonicalPath) }
    var others: [String: RootSources.Source] = [:]
    var isKnown = false
    state.withLock { state in
      others = state.sources[type] ?? [:]
      if let queue { isKnown = state.types[queue.canonicalPath]?.contains(type) == true }
    }
    let own = queue.flatMap { others.removeValue(forKey: $0.canonicalPath) }
    // A copy is replaced by later copies. Any other file that is in use has a value of its own.
    if isKnown, own?.isCopy != true { return RootSources(own: own?.carried, others: []) }
    let present = others.values.filter { !FileQueue.of(ArchiveFile(path: $0.path)).isFileAbsent }
    return RootSources(own: own?.carried, others: present.sorted { $0.path < $1.path })
  }

  /// Keeps what a save took from another file, for the later saves of the edited value.
  static func noteSave(of type: Any.Type, in queue: FileQueue?, carrying carried: Carried?) {
    guard let path = queue?.canonicalPath else { return }
    let type = key(of: type)
    state.withLock { state in
      state.types[path, default: []].insert(type)
      guard let carried, state.sources[type]?[path]?.carried.archive !== carried.archive else {
        return
      }
      let copy = RootSources.Source(path: path, carried: carried, isCopy: true)
      state.sources[type, default: [:]][path] = copy
    }
  }

  /// Keeps what the root of a file carries, for the saves that follow the load.
  static func noteLoad(of type: Any.Type, in queue: FileQueue, carrying carried: Carried?) {
    let path = queue.canonicalPath
    let type = key(of: type)
    let source = carried.map { RootSources.Source(path: path, carried: $0, isCopy: false) }
    state.withLock { state in
      state.types[path, default: []].insert(type)
      state.sources[type, default: [:]][path] = source
    }
  }

  private static func forget(_ path: String) {
    state.withLock { state in
      for type in state.types.removeValue(forKey: path) ?? [] { state.sources[type]?[path] = nil }
    }
  }

  /// A program may load a value, and save the optional variable that holds it.
  private static func key(of type: Any.Type) -> ObjectIdentifier {
    ObjectIdentifier((type as? any OptionalValue.Type)?.wrappedType ?? type)
  }
}
