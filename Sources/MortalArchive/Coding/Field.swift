/// A stored property or an associated value, with its type hidden.
class Field {
  /// When a loaded value reaches the property.
  enum Timing {
    case initializer
    /// As soon as the instance exists.
    case afterInit
    /// Once every object exists. Only such a property can close a cycle.
    case connection
    /// The property is a constant.
    case never
  }

  /// What the source calls the property.
  let name: String
  final var key: String
  let formerKeys: [String]
  let traits: _Schema.Traits
  /// The position of a superclass's field that has the same name.
  final var twin: Int?
  final var timing = Timing.initializer
  /// Replaced by the real one when the field is linked.
  final var codec = AnyCodec()
  /// Whether the property is a variable whose memory is not simply its value.
  final var isWrapped = false
  /// Whether the wrapper's one variable is known to be something else than its value.
  final var needsSetter = false
  /// Whether the type's `CodingKeys` leave the property out, and nothing says that it is saved.
  final var isOmittedByCodingKeys = false

  init(name: String, key: String, formerKeys: [String], traits: _Schema.Traits) {
    self.name = name
    self.key = key
    self.formerKeys = formerKeys
    self.traits = traits
  }

  final var owns: Bool { traits.isDisjoint(with: [.isWeak, .isUnowned, .isUnmanaged]) }

  /// Whether the property refers to an object, and a load fails if the file has nil for it.
  final var requiresObject: Bool {
    !traits.contains(.hasDefault) && codec.isNode && codec.mayHoldObjects
  }

  var isVariable: Bool { false }

  func link(in catalog: Catalog) throws(ArchiveError) { abstract() }

  /// Looks for the property's memory among the stored properties of the type that declares it.
  func findStorage(among stored: [StoredField]) { abstract() }

  /// Works out the timing.
  func schedule(inObject: Bool) { abstract() }

  func encode(of owner: AnyObject, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    abstract()
  }

  /// Whether a wrapper keeps the present value where a load can put it back as it is.
  /// Sets ``needsSetter`` if something else is there.
  func isKeptAsItIs(in owner: AnyObject) -> Bool { abstract() }

  /// Sets the variable. Returns what undoes the assignment, if `clear` cannot.
  func assign(_ archived: ArchivedValue, to owner: AnyObject, with loader: Loader)
    throws(ArchiveError) -> (() -> Void)?
  { abstract() }

  /// Whether the property now has the value that the file holds for it.
  func holds(_ archived: ArchivedValue, in owner: AnyObject, with loader: Loader)
    throws(ArchiveError) -> Bool
  { abstract() }

  /// Lets go of the objects that the property holds, if it has a value that holds none.
  func clear(in owner: AnyObject) { abstract() }

  func collect(from owner: AnyObject, with releaser: Releaser) { abstract() }
}

final class TypedField<Owner, Value>: Field {
  private let get: (Owner) -> Value
  private let set: ((inout Owner, Value) -> Void)?
  /// The memory of a variable that has no wrapper.
  private var storage: Storage<Value>?
  /// Where a wrapper keeps the value, if that is beyond doubt.
  private var wrapperStorage: Storage<Value>?
  /// The wrapper's own variables of the wrapped type, any of which may hold objects.
  private var wrapperVariables: [Storage<Value>] = []
  private var hasBlank = false

  init(
    name: String, key: String, formerKeys: [String], traits: _Schema.Traits,
    get: @escaping (Owner) -> Value, set: ((inout Owner, Value) -> Void)?
  ) {
    self.get = get
    self.set = set
    super.init(name: name, key: key, formerKeys: formerKeys, traits: traits)
  }

  private var typedCodec: Codec<Value> { unsafeDowncast(codec, to: Codec<Value>.self) }

  private var form: Storage<Value>.Form {
    if traits.contains(.isWeak) { return .weak }
    if traits.contains(.isUnowned) { return .unowned }
    return traits.contains(.isUnmanaged) ? .unmanaged : .strong
  }

  override var isVariable: Bool { self.set != nil }

  override func link(in catalog: Catalog) throws(ArchiveError) {
    codec = try catalog.codec(for: Value.self)
  }

  override func findStorage(among stored: [StoredField]) {
    guard isVariable else { return }
    // A wrapper and `@Observable` both put an underscore before the name of the storage.
    let field = stored.first { $0.name == name } ?? stored.first { $0.name == "_" + name }
    storage = field.flatMap { Storage($0, form: form) }
    isWrapped = storage == nil
    guard isWrapped, let field else { return }
    let survey = WrapperSurvey<Value>(of: field)
    wrapperStorage = survey.storage
    wrapperVariables = survey.variables.filter(\.isInOwner)
  }

  override func schedule(inObject: Bool) {
    if traits.contains(.isConstant) { timing = .never }
    guard isVariable else { return }
    let hasDefault = traits.contains(.hasDefault)
    if hasDefault { timing = .afterInit }
    guard inObject, codec.mayHoldObjects else { return }
    hasBlank = typedCodec.blank != nil
    if hasDefault || hasBlank { timing = .connection }
  }

  override func encode(of owner: AnyObject, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    try typedCodec.encode(value(in: owner), with: writer)
  }

  override func isKeptAsItIs(in owner: AnyObject) -> Bool {
    wrapperStorage.flatMap { isValue($0, in: owner) } == true
  }

  override func assign(_ archived: ArchivedValue, to owner: AnyObject, with loader: Loader)
    throws(ArchiveError) -> (() -> Void)?
  {
    let value: Value = try loader.decode(archived, for: self)
    let undo = timing == .connection && !hasBlank ? undoAction(in: owner) : nil
    if !store(value, in: owner) { loader.hasRunWrapperCode = true }
    return undo
  }

  override func holds(_ archived: ArchivedValue, in owner: AnyObject, with loader: Loader)
    throws(ArchiveError) -> Bool
  {
    typedCodec.isSame(try loader.decode(archived, for: self), value(in: owner))
  }

  override func clear(in owner: AnyObject) {
    guard timing == .connection, owns, let blank = typedCodec.blank else { return }
    // A setter may keep the old value in another variable, which would leave its cycle closed.
    for variable in wrapperVariables {
      Instance.withAddress(of: owner, as: Owner.self) { variable.write(blank, in: $0) }
    }
    store(blank, in: owner)
  }

  override func collect(from owner: AnyObject, with releaser: Releaser) {
    if owns, codec.hasNodes { typedCodec.collect(value(in: owner), with: releaser) }
  }

  private func value(in owner: AnyObject) -> Value { get(Instance.unwrap(owner)) }

  @inline(never) private func undoAction(in owner: AnyObject) -> () -> Void {
    { [old = value(in: owner)] in self.store(old, in: owner) }
  }

  /// Returns false if the value had to go through the setter.
  @discardableResult private func store(_ value: Value, in owner: AnyObject) -> Bool {
    guard let storage else { return store(value, inWrapperOf: owner) }
    Instance.withAddress(of: owner, as: Owner.self) { storage.write(value, in: $0) }
    return true
  }

  /// Writes to the wrapper's variable if the getter then gives the value, or else uses the setter.
  @inline(never) private func store(_ value: Value, inWrapperOf owner: AnyObject) -> Bool {
    func isStored() -> Bool { typedCodec.isSame(self.value(in: owner), value) }
    if let variable = wrapperStorage, isValue(variable, in: owner) != false {
      let restore = Instance.withAddress(of: owner, as: Owner.self, variable.checkpoint)
      Instance.withAddress(of: owner, as: Owner.self) { variable.write(value, in: $0) }
      if isStored() { return true }
      Instance.withAddress(of: owner, as: Owner.self, restore)
    } else if isStored() {
      return true
    }
    Instance.modify(owner) { set?(&$0, value) }
    return false
  }

  /// Compares the wrapper's variable with what the getter gives. Returns `nil` if it is empty.
  ///
  /// A variable that differs is something else, such as an index or a limit. Writing to it could
  /// trap the getter, or give the right value for the wrong reason. In another instance it may
  /// equal the value by chance, so it is not trusted again.
  private func isValue(_ variable: Storage<Value>, in owner: AnyObject) -> Bool? {
    guard !needsSetter else { return false }
    guard let kept = Instance.withAddress(of: owner, as: Owner.self, variable.read) else {
      return nil
    }
    needsSetter = !typedCodec.isSame(kept, value(in: owner))
    return !needsSetter
  }
}

func abstract(_ method: StaticString = #function) -> Never {
  preconditionFailure("a subclass must override \(method)")
}
