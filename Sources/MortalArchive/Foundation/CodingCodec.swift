import Foundation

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
