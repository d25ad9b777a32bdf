import MortalSystem

/// What each loaded root carries, when that root is a value and not an object.
///
/// A value has no identity to keep its unknown keys with, so they are kept with its file.
enum RootKeys {
  private struct State {
    /// The types that each file has been loaded or saved as, by its path.
    var types: [String: Set<ObjectIdentifier>] = [:]
    /// The roots that carry something, by their type and their path.
    var sources: [ObjectIdentifier: [String: RootSource]] = [:]
    /// The roots that were decoded from data with unknown cases, by their type, oldest first.
    var decoded: [ObjectIdentifier: [(data: FileVersion, source: RootSource)]] = [:]
    /// The roots that have been saved inside another type, by the path and then by their type.
    var residents: [String: [ObjectIdentifier: [NestedRoots.Resident]]] = [:]

    func sources(of type: ObjectIdentifier) -> [RootSource] {
      let files = (sources[type] ?? [:]).sorted { $0.key < $1.key }
      return files.map(\.value) + (decoded[type] ?? []).map(\.source)
    }

    func isKnown(_ path: String?, as type: ObjectIdentifier) -> Bool {
      path.flatMap { types[$0] }?.contains(type) == true
    }
  }

  /// How many decoded roots of one type are kept. No file tells when one is no longer needed, and
  /// each keeps its archive in memory.
  private static let decodedLimit = 64

  private static let state = Guarded(State())

  /// What a root of this type may have been loaded from, when it is saved to a file or to none.
  static func sources(for type: Any.Type, savedIn queue: FileQueue?) -> RootSources {
    let type = key(of: type)
    let path = queue?.canonicalPath
    if let path, queue?.isFileAbsent == true { forget(path) }
    return state.withLock { state in
      let own = path.flatMap { state.sources[type]?[$0] }
      let others = state.sources(of: type).filter { path == nil || $0.path != path }
      // A copy is replaced by later copies. Any other file that is in use has a value of its own.
      let isInUse = state.isKnown(path, as: type) && own?.isCopy != true
      return RootSources(own: own?.carried, others: others, fileInUse: isInUse ? queue : nil)
    }
  }

  /// The loaded roots of other types, which a root of this type may contain. By their types.
  static func nestedRoots(in outer: Any.Type, savedIn queue: FileQueue?)
    -> [ObjectIdentifier: NestedRoots]
  {
    let outer = key(of: outer)
    let path = queue?.canonicalPath
    return state.withLock { state in
      let isInUse = state.isKnown(path, as: outer)
      let residents = path.flatMap { state.residents[$0] } ?? [:]
      var roots: [ObjectIdentifier: NestedRoots] = [:]
      for type in Set(state.sources.keys).union(state.decoded.keys) where type != outer {
        let sources = state.sources(of: type)
        var expected = residents[type] ?? []
        // The root is being wrapped in its own file, which has the only copy of its keys.
        if !isInUse, let path, let own = state.sources[type]?[path] {
          expected.append(NestedRoots.Resident(source: own, isAlone: true))
        }
        guard !sources.isEmpty || !expected.isEmpty else { continue }
        roots[type] = NestedRoots(
          sources: sources, residents: expected, fileInUse: isInUse ? queue : nil)
      }
      return roots
    }
  }

  /// Keeps what a save took from elsewhere, for the later saves of the edited value.
  static func noteSave(
    of type: Any.Type, in queue: FileQueue?, carrying carried: Carried?,
    residents: [ObjectIdentifier: [NestedRoots.Resident]]
  ) {
    guard let path = queue?.canonicalPath else { return }
    let type = key(of: type)
    state.withLock { state in
      state.types[path, default: []].insert(type)
      state.residents[path] = residents.isEmpty ? nil : residents
      guard let carried, state.sources[type]?[path]?.carried.archive !== carried.archive else {
        return
      }
      let copy = RootSource(path: path, carried: carried, isCopy: true)
      state.sources[type, default: [:]][path] = copy
    }
  }

  /// Keeps what the root of a file carries, for the saves that follow the load.
  static func noteLoad(of type: Any.Type, in queue: FileQueue, carrying carried: Carried?) {
    let path = queue.canonicalPath
    let type = key(of: type)
    let source = carried.map { RootSource(path: path, carried: $0) }
    state.withLock { state in
      state.types[path, default: []].insert(type)
      state.sources[type, default: [:]][path] = source
    }
  }

  /// Keeps the unknown cases of a root that has no file.
  static func noteDecoding(of type: Any.Type, from data: Data, carrying carried: Carried) {
    guard !carried.archive.leftovers.unknownCases.isEmpty else { return }
    let type = key(of: type)
    let version = FileVersion(of: Array(data))
    state.withLock { state in
      var roots = state.decoded[type, default: []].filter { $0.data != version }
      roots.append((version, RootSource(path: nil, carried: carried)))
      state.decoded[type] = roots.suffix(decodedLimit)
    }
  }

  private static func forget(_ path: String) {
    state.withLock { state in
      for type in state.types.removeValue(forKey: path) ?? [] { state.sources[type]?[path] = nil }
      state.residents[path] = nil
    }
  }

  /// A program may load a value, and save the optional variable that holds it.
  private static func key(of type: Any.Type) -> ObjectIdentifier {
    ObjectIdentifier((type as? any OptionalValue.Type)?.wrappedType ?? type)
  }
}
