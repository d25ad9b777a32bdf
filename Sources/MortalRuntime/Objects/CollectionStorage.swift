import MortalImage

/// The classes in which the standard collections keep their elements, beyond their declared fields.
package enum CollectionStorage {
  case string
  case array(element: TypeRef)
  case set(element: TypeRef)
  case dictionary(key: TypeRef, value: TypeRef)

  /// Fails for any other class.
  package init?(_ type: TypeRef) {
    let arguments = type.arguments
    switch (type.declaration?.qualifiedName, arguments.count) {
    case ("Swift.__StringStorage", _): self = .string
    case ("Swift._ContiguousArrayStorage", 1): self = .array(element: arguments[0])
    case ("Swift._SetStorage", 1): self = .set(element: arguments[0])
    case ("Swift._DictionaryStorage", 2): self = .dictionary(key: arguments[0], value: arguments[1])
    default: return nil
    }
  }

  /// The name of the collection itself.
  package var collectionName: String {
    switch self {
    case .string: "String"
    case .array: "Array"
    case .set: "Set"
    case .dictionary: "Dictionary"
    }
  }
}

/// The header of an array's storage.
package struct ArrayStorage {
  package let count: UInt
  package let capacity: UInt

  package init(_ object: UnsafeRawBufferPointer) {
    count = object.word(at: RuntimeLayout.ArrayStorage.count)
    capacity = object.word(at: RuntimeLayout.ArrayStorage.capacityAndFlags) >> 1
  }
}

/// The storage of a set or a dictionary: a header, a bit for each bucket, the keys, and the values.
package struct HashTableStorage {
  private typealias Layout = RuntimeLayout.HashTable

  /// The base-two logarithm of the number of buckets.
  package let scale: Int
  package let count: UInt
  /// Where the keys and the values begin in the object. In a damaged one, they can be anything.
  package let keysOffset: Int
  package let valuesOffset: Int

  private let bitmap: UnsafeRawBufferPointer

  package init(dictionary object: UnsafeRawBufferPointer, at address: Address) {
    self.init(object, at: address, headerSize: Layout.dictionarySize)
  }

  package init(_ object: UnsafeRawBufferPointer, at address: Address, headerSize: Int) {
    scale = Int(object.value(UInt8.self, at: Layout.scale) ?? 0)
    count = object.word(at: Layout.count)
    keysOffset = Int(bitPattern: object.word(at: Layout.keys) &- address)
    valuesOffset = Int(bitPattern: object.word(at: Layout.values) &- address)
    bitmap = object.slice(headerSize)
  }

  /// All of its buckets, or `nil` if the object is too small to have a bit for each.
  package var buckets: Range<Int>? {
    scale < 40 && 1 << scale <= 8 * bitmap.count ? 0..<1 << scale : nil
  }

  package func isOccupied(_ bucket: Int) -> Bool {
    bitmap.word(at: bucket / 64 * 8) >> (bucket % 64) & 1 != 0
  }
}

/// The header of a long string's storage.
package struct StringStorage {
  private typealias Layout = RuntimeLayout.StringStorage

  /// How many bytes of text it has.
  package let count: UInt

  private let capacity: Int
  private let hasBreadcrumbs: Bool

  package init(_ object: UnsafeRawBufferPointer) {
    let word = object.word(at: Layout.capacityAndFlags)
    capacity = Int(word & Layout.capacityMask)
    count = object.word(at: Layout.countAndFlags) & Layout.capacityMask
    hasBreadcrumbs = word & Layout.hasBreadcrumbs != 0
  }

  /// The size of the whole object.
  package var size: Int { Layout.bytes + capacity + (hasBreadcrumbs ? 8 : 0) }

  /// The words among which it points at its table of UTF-16 offsets, if it has room for that.
  package var breadcrumbs: Range<Int>? {
    let start = Layout.bytes + capacity / 8 * 8
    return hasBreadcrumbs ? start..<start + 16 : nil
  }
}

extension FrozenMemory {
  /// The text of a `String` that keeps its bytes in its own two words. It may be the user's data.
  package func shortText(in string: UnsafeRawBufferPointer) -> String? {
    typealias Layout = RuntimeLayout.StringObject
    guard let flags = string.value(UInt8.self, at: Layout.discriminator),
      flags & Layout.isSmall != 0
    else { return nil }
    return String(decoding: string.prefix(Int(flags & Layout.smallCountMask)), as: UTF8.self)
  }

  /// The text of a longer `String`, but only of a literal. Any other may be the user's data.
  package func literal(in string: UnsafeRawBufferPointer) -> String? {
    typealias Layout = RuntimeLayout.StringObject
    guard let flags = string.value(UInt8.self, at: Layout.discriminator) else { return nil }
    guard flags & Layout.isSmall == 0, flags & Layout.isImmortal != 0,
      let count = string.value(UInt16.self, at: 0)
    else {
      return nil
    }
    let start = string.word(at: Layout.object).withoutTopByte.offset(by: Layout.bias)
    return bytes(at: start, count: Int(count)).map { String(decoding: $0, as: UTF8.self) }
  }
}

extension Address {
  /// The address without the flags that strings and enums keep in its highest bits.
  @inlinable package var withoutTopByte: Address { self & 0x00ff_ffff_ffff_ffff }
}
