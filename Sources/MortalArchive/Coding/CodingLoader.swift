import Foundation

/// The part of a load that makes `NSCoding` objects and Foundation's.
///
/// `init(coder:)` asks for an object's members while it runs, which is what makes
/// `NSKeyedUnarchiver` recurse. Here every member is made first, and the coder only hands it out.
final class CodingLoader {
  /// Why a value could not be made. It fails the load only if something asks for that value.
  struct Failure: Error {
    let error: ArchiveError
    let origin: ArchivedValue

    /// The error with its path, which is worked out only now since that takes a search.
    var located: ArchiveError {
      var error = origin.table.locating(error, in: origin)
      error.hasWholePath = true
      return error
    }
  }

  private struct ClassKey: Hashable {
    let classNumber: Int
    let declared: ObjectIdentifier?
  }

  /// The layout of Foundation's collections and values.
  let foundationLayout = Layout(NSObject.self, kind: .coding, name: nil) { reader in
    let (loader, archived) = try reader.source()
    return try FoundationObject.make(archived, with: loader)
  }
  private(set) var hasNodes = false

  private var matches: [ClassKey: Result<ClassFinder.Match?, ArchiveError>] = [:]
  private var failures: [Int: Failure] = [:]

  /// Tells the loader of a value. Returns false if its class is not `declared` or a subclass.
  func discover(_ archived: ArchivedValue, as declared: AnyClass?, with loader: Loader)
    throws(ArchiveError) -> Bool
  {
    guard !archived.isInline, !archived.isBareLeaf else { return true }
    hasNodes = true
    guard let classNumber = archived.classNumber, !FoundationObject.canMake(archived) else {
      loader.need(object: archived, as: foundationLayout)
      return true
    }
    if let node = loader.objectNode(archived.id) {
      loader.need(object: archived, as: loader.nodes[node].layout)
      return true
    }
    let key = ClassKey(classNumber: classNumber, declared: declared.map(ObjectIdentifier.init))
    if matches[key] == nil {
      matches[key] = Result { () throws(ArchiveError) in
        try loader.classes.find(
          archived, declared: nil, as: declared ?? AnyObject.self, includesCoding: true
        ) { type in
          declared == nil || sequence(first: type, next: _getSuperclass).contains { $0 == declared }
        }
      }
    }
    guard let match = try matches[key]?.get() else { return false }
    loader.need(object: archived, as: match)
    return true
  }

  /// Tells the loader of all that an object may ask for.
  func discoverMembers(of archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    let isValue =
      FoundationObject.canMake(archived) && archived.elements == nil && archived.entries == nil
    let members = isValue ? [] : archived.members
    try loader.spend(members.count)
    for member in members {
      do { _ = try discover(member, as: nil, with: loader) } catch {
        postpone(Failure(error: error, origin: member), of: member)
      }
    }
  }

  func postpone(_ failure: Failure, of archived: ArchivedValue) { failures[archived.id] = failure }

  /// The object for a value that has been discovered and made, or `nil` if the file has nil.
  func object(for archived: ArchivedValue, with loader: Loader) throws(Failure) -> AnyObject? {
    if let object = loader.object(for: archived) { return object }
    if let failure = failures[archived.id] { throw failure }
    if let leaf = archived.leaf { return FoundationObject.make(leaf) }
    throw Failure(error: .expected(AnyObject.self, found: archived), origin: archived)
  }
}

extension ArchivedValue {
  /// Whether this is a number, a string, data or nil that has no class, and so no identity.
  fileprivate var isBareLeaf: Bool { classNumber == nil && leaf != nil }
}

/// A reference to an object that is only `NSCoding`, or to one of Foundation's, such as `NSNumber`.
final class CodingCodec<Value>: Codec<Value> {
  override var isNode: Bool { true }
  override var hasNodes: Bool { true }
  override var isObject: Bool { true }
  override var hashesByModelCode: Bool { true }

  /// An empty collection lets a variable wait for its value, and so close a cycle.
  override var blank: Value? {
    let empties: [NSObject] = [
      NSMutableArray(), NSMutableDictionary(), NSMutableSet(), NSMutableOrderedSet(),
      NSCountedSet(),
    ]
    guard Value.self != NSObject.self else { return nil }
    return empties.lazy.compactMap { $0 as? Value }.first
  }

  override func encode(_ value: Value, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    try writer.add(untyped: Instance.wrap(value))
  }

  override func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    guard let declared = Value.self as? AnyClass else { throw mismatch(archived) }
    guard try loader.coding.discover(archived, as: declared, with: loader) else {
      throw mismatch(archived)
    }
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Value
  {
    let object: AnyObject?
    do { object = try loader.coding.object(for: archived, with: loader) } catch {
      throw error.located
    }
    guard let object else { throw mismatch(archived) }
    if let value = object as? Value { return value }
    guard let value = FoundationObject.converting(object, to: Value.self) else {
      throw mismatch(archived)
    }
    return value
  }

  override func collect(_ value: Value, with releaser: Releaser) {
    releaser.add(object: Instance.wrap(value))
  }
}
