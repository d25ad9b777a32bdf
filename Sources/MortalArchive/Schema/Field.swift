/// A stored property or an associated value, with its type hidden.
class Field {
  /// When a loaded value reaches a class's property.
  enum Timing {
    case initializer
    /// Through the setter, as soon as the object exists.
    case setter
    /// Through the setter, once every object exists. Only such a property can close a cycle.
    case connection
  }

  final var key: String
  let formerKeys: [String]
  let traits: _Schema.Traits
  /// The position of a superclass's field that has the same name.
  final var twin: Int?
  final var timing = Timing.initializer
  /// Replaced by the real one when the field is linked.
  final var codec = AnyCodec()

  init(key: String, formerKeys: [String], traits: _Schema.Traits) {
    (self.key, self.formerKeys, self.traits) = (key, formerKeys, traits)
  }

  final var owns: Bool { !traits.contains(.doesNotOwn) }

  var hasSetter: Bool { false }

  func link(in catalog: Catalog) throws(ArchiveError) { abstract() }

  /// Works out the timing.
  func schedule() { abstract() }

  func encode(of owner: AnyObject, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    abstract()
  }

  /// Returns what undoes the assignment, if `clear` cannot.
  func assign(_ archived: ArchivedValue, to owner: AnyObject, with loader: Loader)
    throws(ArchiveError) -> (() -> Void)?
  { abstract() }

  /// Lets go of the objects that the property holds, if it has a value that holds none.
  func clear(in owner: AnyObject) { abstract() }

  func collect(from owner: AnyObject, with releaser: Releaser) { abstract() }
}

final class TypedField<Owner, Value>: Field {
  private let get: (Owner) -> Value
  private let set: ((Owner, Value) -> Void)?

  init(
    key: String, formerKeys: [String], traits: _Schema.Traits, get: @escaping (Owner) -> Value,
    set: ((Owner, Value) -> Void)?
  ) {
    (self.get, self.set) = (get, set)
    super.init(key: key, formerKeys: formerKeys, traits: traits)
  }

  private var typedCodec: Codec<Value> { unsafeDowncast(codec, to: Codec<Value>.self) }

  override var hasSetter: Bool { self.set != nil }

  override func link(in catalog: Catalog) throws(ArchiveError) {
    codec = try catalog.codec(for: Value.self)
  }

  override func schedule() {
    guard set != nil else { return }
    if codec.reaches({ $0.isObject }), traits.contains(.hasDefault) || typedCodec.blank != nil {
      timing = .connection
    } else if traits.contains(.needsSetter) {
      timing = .setter
    }
  }

  override func encode(of owner: AnyObject, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    try typedCodec.encode(get(Instance.unwrap(owner)), with: writer)
  }

  override func assign(_ archived: ArchivedValue, to owner: AnyObject, with loader: Loader)
    throws(ArchiveError) -> (() -> Void)?
  {
    let (owner, value): (Owner, Value) = (
      Instance.unwrap(owner), try loader.decode(archived, for: self)
    )
    defer { set?(owner, value) }
    guard timing == .connection, typedCodec.blank == nil else { return nil }
    return { [set, old = get(owner)] in set?(owner, old) }
  }

  override func clear(in owner: AnyObject) {
    if timing == .connection, owns, let blank = typedCodec.blank {
      set?(Instance.unwrap(owner), blank)
    }
  }

  override func collect(from owner: AnyObject, with releaser: Releaser) {
    if owns, codec.hasNodes { typedCodec.collect(get(Instance.unwrap(owner)), with: releaser) }
  }
}

func abstract(_ method: StaticString = #function) -> Never {
  preconditionFailure("a subclass must override \(method)")
}
