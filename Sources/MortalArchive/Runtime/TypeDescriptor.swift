/// What the compiler records about a type, or about an extension or a private scope around one.
///
/// The offsets are those of `TargetContextDescriptor` and its subclasses in Swift's ABI, which is
/// stable since Swift 5. It is safe to share, since it points at constant memory.
struct TypeDescriptor: Hashable, @unchecked Sendable {
  enum Kind: UInt32 {
    case module = 0
    case `extension` = 1
    /// The scope that a `private` type is in.
    case anonymous = 2
    case `class` = 16
    case `struct` = 17
    case `enum` = 18
  }

  /// Byte offsets in a descriptor. Each field but the last is a 32-bit relative pointer.
  private enum Offset {
    static let parent = 4
    /// A type's name, or the mangled name of the type that an extension extends.
    static let name = 8
    static let accessFunction = 12
    static let fields = 16
    /// `NumPayloadCasesAndPayloadSizeOffset` of an enum. The count is in the low 24 bits.
    static let payloadCases = 20
  }

  /// The layout of the runtime's `FieldDescriptor`, which its `FieldRecord`s follow.
  private enum Fields {
    static let countOffset = 12
    static let headerSize = 16
    static let recordSize = 12
    static let nameOffsetInRecord = 8
  }

  // From `ContextDescriptorFlags`.
  private static let kindMask: UInt32 = 0x1f
  private static let isGenericFlag: UInt32 = 0x80

  let address: UnsafeRawPointer

  var kind: Kind? { Kind(rawValue: flags & Self.kindMask) }

  /// Whether a type has this name, without its module or enclosing types.
  func isNamed(_ name: String) -> Bool { Self.string(at: address + Offset.name) == name }

  /// The type, unless it is generic or is nested in a generic one.
  var type: Any.Type? {
    typealias Accessor = @convention(c) (_ request: Int) -> UnsafeRawPointer
    let isGeneric = flags & Self.isGenericFlag != 0
    guard !isGeneric, let accessor = Self.target(of: address + Offset.accessFunction) else {
      return nil
    }
    return unsafeBitCast(unsafeBitCast(accessor, to: Accessor.self)(0), to: Any.Type.self)
  }

  /// The type that this one is nested in, be it in an extension.
  var enclosingType: TypeDescriptor? {
    var context = parent
    while context?.kind == .anonymous { context = context?.parent }
    guard let context, context.kind == .extension else { return context }
    // The mangled name of a type of the same image begins with the byte 1 and a pointer to it.
    guard let name = Self.target(of: context.address + Offset.name), name.load(as: UInt8.self) == 1
    else {
      return nil
    }
    return Self.target(of: name + 1).map(TypeDescriptor.init(address:))
  }

  /// The names of an enum's cases, or `nil` if one has associated values or the names are stripped.
  var plainCaseNames: [String]? {
    let payloadCaseCount =
      address.load(fromByteOffset: Offset.payloadCases, as: UInt32.self) & 0xff_ffff
    guard payloadCaseCount == 0, let fields = Self.target(of: address + Offset.fields) else {
      return nil
    }
    let count = Int(fields.load(fromByteOffset: Fields.countOffset, as: UInt32.self))
    let names = (0..<count).compactMap { number in
      let record = fields + Fields.headerSize + number * Fields.recordSize
      return Self.string(at: record + Fields.nameOffsetInRecord)
    }
    return names.count == count ? names : nil
  }

  private var flags: UInt32 { address.load(as: UInt32.self) }

  /// With its low bit set, the field leads to a pointer to the parent, which is in another image.
  private var parent: TypeDescriptor? {
    let isIndirect = address.load(fromByteOffset: Offset.parent, as: Int32.self) & 1 != 0
    return isIndirect
      ? nil : Self.target(of: address + Offset.parent).map(TypeDescriptor.init(address:))
  }

  /// Follows a pointer that is stored as a 32-bit distance from itself.
  private static func target(of field: UnsafeRawPointer) -> UnsafeRawPointer? {
    let distance = Int(field.loadUnaligned(as: Int32.self))
    return distance == 0 ? nil : field + distance
  }

  private static func string(at field: UnsafeRawPointer) -> String? {
    target(of: field).map { String(cString: $0.assumingMemoryBound(to: CChar.self)) }
  }
}

extension TypeDescriptor {
  /// The descriptor of a class or a struct. Only the layout of Linux's classes is known here.
  init?(of type: Any.Type) {
    #if os(Linux)
      // The word of `TargetClassMetadata` or `TargetValueMetadata` that is called `Description`.
      // A class has its kind, its superclass and 24 bytes of flags and sizes before it.
      let word = type is AnyClass ? 2 + 24 / MemoryLayout<UInt>.size : 1
      self.init(address: unsafeBitCast(type, to: UnsafePointer<UnsafeRawPointer>.self)[word])
    #else
      return nil
    #endif
  }
}
