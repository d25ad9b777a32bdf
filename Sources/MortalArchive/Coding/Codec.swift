/// How the values of one type are saved and loaded, with the type hidden.
///
/// A codec recurses only as deep as its type is written. An object or an archivable value is a
/// *node*, where it stops and leaves the rest to the writer's or the loader's queue.
class AnyCodec {
  /// Whether a value is a node.
  var isNode: Bool { false }
  /// Whether a value is a node or contains one.
  var hasNodes: Bool { false }
  var isObject: Bool { false }
  var isOptional: Bool { false }
  /// Whether nil is never a value of the type.
  var refusesNil: Bool { !isOptional }
  /// Whether an object holds the value itself instead of a reference to it, as it does numbers.
  var isInline: Bool { false }
  /// Whether making a value hashes nodes.
  var hashesNodes: Bool { false }
  /// Whether the model's own code decides when two values are equal.
  var hashesByModelCode: Bool { false }
  /// Whether the type is an enum with a fallback case.
  var hasFallback: Bool { false }
  /// The codecs of what a value contains. An object's codec has none.
  var parts: [AnyCodec] { [] }

  /// The type of the values.
  var type: Any.Type { Never.self }

  // These look at all the parts, so they may only be used once the catalog is linked.
  private(set) final lazy var mayHoldObjects = reaches(\.isObject)
  private(set) final lazy var mayHashNodes = reaches(\.hashesNodes)
  private(set) final lazy var mayHashByModelCode = reaches(\.hashesByModelCode)
  private(set) final lazy var mayFallBack = reaches(\.hasFallback)

  /// Tells the loader of the nodes in `archived`.
  func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {}

  /// Whether this codec, or a part of it at any depth, passes a test.
  private func reaches(_ test: (AnyCodec) -> Bool) -> Bool {
    var waiting = [self]
    var seen = Set<ObjectIdentifier>()
    while let codec = waiting.popLast() {
      if test(codec) { return true }
      waiting += codec.parts.filter { seen.insert(ObjectIdentifier($0)).inserted }
    }
    return false
  }
}

class Codec<Value>: AnyCodec {
  override var type: Any.Type { Value.self }
  /// A value that holds no object, for a property to have until it is connected.
  var blank: Value? { nil }

  func encode(_ value: Value, with writer: SnapshotWriter) throws(ArchiveError) -> Snapshot.Value {
    abstract()
  }

  /// Every node in `archived` has been made by now.
  func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Value {
    abstract()
  }

  /// Hands the nodes in `value` to the releaser.
  func collect(_ value: Value, with releaser: Releaser) {}

  /// Whether two values would be saved alike, with the same objects in them.
  final func isSame(_ first: Value, _ second: Value) -> Bool {
    let haveSameBits = withUnsafeBytes(of: first) { first in
      withUnsafeBytes(of: second) { first.elementsEqual($0) }
    }
    func archive(of value: Value) -> [UInt8]? {
      SnapshotWriter.shallowSnapshot(of: value, with: self).flatMap {
        try? KeyedArchiveWriter.bytes(of: $0, as: .binary)
      }
    }
    return haveSameBits || archive(of: first).map { $0 == archive(of: second) } == true
  }

  final func mismatch(_ archived: ArchivedValue) -> ArchiveError {
    .expected(Value.self, found: archived)
  }
}

extension ArchiveError {
  static func expected(_ type: Any.Type, found archived: ArchivedValue) -> ArchiveError {
    ArchiveError(.mismatch, "expected \(type), found \(archived.kindName)")
  }
}

/// A type of the standard library or of Foundation that has a codec of its own.
protocol BuiltIn {
  static func makeCodec(in catalog: Catalog) throws(ArchiveError) -> AnyCodec
}
