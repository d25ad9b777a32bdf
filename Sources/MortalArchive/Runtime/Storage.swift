/// The memory of a `var`, through which loading sets the variable without running an observer.
///
/// Every route that the language offers, key paths included, runs `willSet` and `didSet`. A `let`
/// never gets a `Storage`, since the optimiser assumes that its memory does not change.
struct Storage<Value> {
  enum Form {
    case strong, weak, unowned, unmanaged
    /// A wrapper keeps the value as a `Value?`.
    case optional
  }

  /// The offset of each reference to follow, for a value that a wrapper keeps in an object.
  private var references: [Int] = []
  private var offset: Int
  private var form: Form

  /// Returns `nil` unless the field is a variable of the type `Value`.
  init?(_ field: StoredField, form: Form) {
    guard field.isVariable, field.type == Value.self, field.isStrong == (form == .strong) else {
      return nil
    }
    offset = field.offset
    self.form = form
  }

  init(references: [Int], offset: Int, form: Form) {
    self.references = references
    self.offset = offset
    self.form = form
  }

  /// Whether the memory is part of the owner, so that nothing else can share it.
  var isInOwner: Bool { references.isEmpty }

  /// Replaces the value. `owner` is the address of the object or the struct that has the property.
  func write(_ value: Value, in owner: UnsafeMutableRawPointer) {
    let address = address(in: owner)
    guard form == .strong else { return writeOtherForm(value, at: address) }
    address.assumingMemoryBound(to: Value.self).pointee = value
  }

  /// Returns what puts the present value back. Only for the variables of a wrapper.
  func checkpoint(in owner: UnsafeMutableRawPointer) -> (UnsafeMutableRawPointer) -> Void {
    func checkpoint<Stored>(of type: Stored.Type) -> (UnsafeMutableRawPointer) -> Void {
      let old = address(in: owner).load(as: type)
      return { address(in: $0).assumingMemoryBound(to: type).pointee = old }
    }
    return form == .optional ? checkpoint(of: Value?.self) : checkpoint(of: Value.self)
  }

  /// The value, unless it is absent. Only for the variables of a wrapper.
  func read(in owner: UnsafeMutableRawPointer) -> Value? {
    let address = address(in: owner)
    return form == .optional ? address.load(as: Value?.self) : .some(address.load(as: Value.self))
  }

  private func address(in owner: UnsafeMutableRawPointer) -> UnsafeMutableRawPointer {
    var base = owner
    for reference in references {
      base = base.load(fromByteOffset: reference, as: UnsafeMutableRawPointer.self)
    }
    return base + offset
  }

  /// Kept apart, since a function looks up the generic types of all its branches on each call.
  @inline(never) private func writeOtherForm(_ value: Value, at address: UnsafeMutableRawPointer) {
    guard form != .optional else { return writeOptional(value, at: address) }
    withUnsafeBytes(of: value) { bytes in
      let object = bytes.load(as: AnyObject?.self)
      switch form {
      case .weak: address.assumingMemoryBound(to: WeakReference.self).pointee.object = object
      case .unowned: address.assumingMemoryBound(to: UnownedReference.self).pointee.object = object
      default: address.storeBytes(of: bytes.load(as: UInt.self), as: UInt.self)
      }
      // The reference of an existential is followed by its witness tables, which are plain words.
      let word = MemoryLayout<UInt>.size
      for offset in stride(from: word, to: bytes.count, by: word) {
        let table = bytes.load(fromByteOffset: offset, as: UInt.self)
        address.storeBytes(of: table, toByteOffset: offset, as: UInt.self)
      }
    }
  }

  @inline(never) private func writeOptional(_ value: Value, at address: UnsafeMutableRawPointer) {
    address.assumingMemoryBound(to: Value?.self).pointee = .some(value)
  }
}

/// Has the layout of a `weak` property.
struct WeakReference {
  weak var object: AnyObject?
}

/// Has the layout of an `unowned` property.
private struct UnownedReference {
  unowned var object: AnyObject?
}
