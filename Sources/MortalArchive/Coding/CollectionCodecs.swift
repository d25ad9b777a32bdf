/// What arrays and sets have in common.
class ListCodec<List: Collection>: Codec<List> {
  fileprivate let element: Codec<List.Element>
  private let shape: Shape

  init(_ element: Codec<List.Element>, shape: Shape) {
    self.element = element
    self.shape = shape
  }

  override var hasNodes: Bool { element.hasNodes }
  override var parts: [AnyCodec] { [element] }

  override func encode(_ list: List, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    let start = writer.stack.count
    for value in list {
      let position = writer.stack.count - start
      do {
        let encoded = try element.encode(value, with: writer)
        writer.stack.append(encoded)
      } catch {
        throw error.inside(.position(position))
      }
    }
    return writer.noting(writer.close(shape, from: start), as: List.self)
  }

  override func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    try forEach(in: archived, loader) { member throws(ArchiveError) in
      try element.discover(in: member, with: loader)
    }
  }

  override func collect(_ list: List, with releaser: Releaser) {
    for value in list { element.collect(value, with: releaser) }
  }

  fileprivate final func elements(of archived: ArchivedValue, _ loader: Loader) throws(ArchiveError)
    -> [List.Element]
  {
    var elements: [List.Element] = []
    if case .list(let range) = archived.content { elements.reserveCapacity(range.count) }
    try forEach(in: archived, loader) { member throws(ArchiveError) in
      elements.append(try element.decode(member, with: loader))
    }
    return elements
  }

  private func forEach(
    in archived: ArchivedValue, _ loader: Loader,
    _ body: (ArchivedValue) throws(ArchiveError) -> Void
  ) throws(ArchiveError) {
    guard case .list(let range) = archived.content else { throw mismatch(archived) }
    try loader.spend(range.count)
    for position in range {
      do { try body(archived.table.member(position)) } catch {
        throw error.inside(.position(position - range.lowerBound))
      }
    }
  }
}

final class ArrayCodec<Element>: ListCodec<[Element]> {
  override var blank: [Element]? { [] }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError)
    -> [Element]
  {
    try elements(of: archived, loader)
  }
}

final class SetCodec<Element: Hashable>: ListCodec<Set<Element>> {
  override var blank: Set<Element>? { [] }
  override var hashesNodes: Bool { element.hasNodes }

  override func encode(_ set: Set<Element>, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    let encoded = try super.encode(set, with: writer)
    if element.needsTrial(ofHashing: set, with: writer) {
      writer.trial.add(encoded, as: Set<Element>.self, at: writer.place)
    }
    return encoded
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Set<
    Element
  > {
    let elements = try elements(of: archived, loader)
    let set = Set(elements)
    try loader.checkCount(set.count, inFile: elements.count, of: element)
    if element.mayHoldObjects { loader.watchHashes(of: set, in: archived) }
    return set
  }
}

final class DictionaryCodec<Key: Hashable, Value>: Codec<[Key: Value]> {
  private let key: Codec<Key>
  private let value: Codec<Value>

  init(key: Codec<Key>, value: Codec<Value>) {
    self.key = key
    self.value = value
  }

  override var hasNodes: Bool { key.hasNodes || value.hasNodes }
  override var hashesNodes: Bool { key.hasNodes }
  override var parts: [AnyCodec] { [key, value] }
  override var blank: [Key: Value]? { [:] }

  override func encode(_ dictionary: [Key: Value], with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    let start = writer.stack.count
    for entry in dictionary {
      let encodedKey = try key.encode(entry.key, with: writer)
      do {
        let encodedValue = try value.encode(entry.value, with: writer)
        writer.stack.append(encodedKey)
        writer.stack.append(encodedValue)
      } catch {
        throw error.inside(encodedKey.stepAsKey)
      }
    }
    guard key.needsTrial(ofHashing: dictionary.keys, with: writer) else {
      return writer.noting(writer.close(.dictionary, from: start), as: type)
    }
    let keys = stride(from: start, to: writer.stack.count, by: 2).map { writer.stack[$0] }
    let encoded = writer.close(.dictionary, from: start)
    let keySet = writer.add(.set, keys)
    writer.trial.add(keySet, as: Set<Key>.self, at: writer.place, partOf: encoded)
    return writer.noting(encoded, as: type)
  }

  override func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    try forEach(
      in: archived, loader,
      key: { key throws(ArchiveError) in try self.key.discover(in: key, with: loader) },
      value: { _, value throws(ArchiveError) in try self.value.discover(in: value, with: loader) })
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> [Key:
    Value]
  {
    var result: [Key: Value] = [:]
    var count = 0
    try forEach(
      in: archived, loader,
      key: { key throws(ArchiveError) in try self.key.decode(key, with: loader) },
      value: { key, value throws(ArchiveError) in
        result.updateValue(try self.value.decode(value, with: loader), forKey: key)
        count += 1
      })
    try loader.checkCount(result.count, inFile: count, of: key)
    if key.mayHoldObjects { loader.watchHashes(of: result.keys, in: archived) }
    return result
  }

  override func collect(_ dictionary: [Key: Value], with releaser: Releaser) {
    for entry in dictionary {
      key.collect(entry.key, with: releaser)
      value.collect(entry.value, with: releaser)
    }
  }

  private func forEach<Read>(
    in archived: ArchivedValue, _ loader: Loader, key: (ArchivedValue) throws(ArchiveError) -> Read,
    value: (Read, ArchivedValue) throws(ArchiveError) -> Void
  ) throws(ArchiveError) {
    guard case .dictionary(let keys, let values) = archived.content else {
      throw mismatch(archived)
    }
    try loader.spend(2 * keys.count)
    for position in 0..<keys.count {
      let archivedKey = archived.table.member(keys.lowerBound + position)
      let read: Read
      do { read = try key(archivedKey) } catch { throw error.inside(.key("keys[\(position)]")) }
      do { try value(read, archived.table.member(values.lowerBound + position)) } catch {
        throw error.inside(archivedKey.stepAsKey(at: position))
      }
    }
  }
}

extension Codec where Value: Hashable {
  /// Whether these members, which hold no objects, may be equal once loaded.
  ///
  /// If they hold objects and may be, this asks for a trial of the whole model instead.
  fileprivate func needsTrial(
    ofHashing members: some Collection<Value>, with writer: SnapshotWriter
  ) -> Bool {
    // The `Codable` value around the collection has a trial of its own.
    guard !writer.nesting.isInsideValue, !members.isEmpty, mayHashByModelCode else { return false }
    guard mayHoldObjects else { return members.count > 1 }
    if !isObject || !members.allSatisfy({ Self.hashesByIdentity($0) }) {
      writer.trial.needsWholeModel = true
    }
    return false
  }

  private static func hashesByIdentity(_ object: Value) -> Bool {
    let identity = ObjectIdentifier(object as AnyObject).hashValue
    let hash = object.hashValue
    // `NSObject` hashes its `hash`, which by default is the hash of its identity.
    return hash == identity || hash == identity.hashValue
  }
}

extension Array: BuiltIn {
  static func makeCodec(in catalog: Catalog) throws(ArchiveError) -> AnyCodec {
    ArrayCodec(try catalog.codec(for: Element.self), shape: .array)
  }
}

extension Set: BuiltIn {
  static func makeCodec(in catalog: Catalog) throws(ArchiveError) -> AnyCodec {
    SetCodec(try catalog.codec(for: Element.self), shape: .set)
  }
}

extension Dictionary: BuiltIn {
  static func makeCodec(in catalog: Catalog) throws(ArchiveError) -> AnyCodec {
    DictionaryCodec(
      key: try catalog.codec(for: Key.self), value: try catalog.codec(for: Value.self))
  }
}
