import SwiftShims

/// A stored property of a class or a struct, as the runtime's reflection describes it.
struct StoredField {
  let name: String
  let type: Any.Type
  /// The distance in bytes from the start of the object or the struct.
  let offset: Int
  let isVariable: Bool
  /// False for a `weak` or an `unowned` property.
  let isStrong: Bool

  /// The stored properties that a type declares itself. Empty unless it is a class or a struct.
  static func all(declaredBy owner: Any.Type) -> [StoredField] {
    guard owner is AnyClass || isStruct(owner) else { return [] }
    let superclass: AnyClass? = (owner as? AnyClass).flatMap(_getSuperclass)
    let inheritedCount = superclass.map(fieldCount) ?? 0
    return (inheritedCount..<fieldCount(owner)).map { index in
      var metadata = _FieldReflectionMetadata()
      let type = fieldType(owner, index, &metadata)
      defer { metadata.freeFunc?(metadata.name) }
      return StoredField(
        name: metadata.name.map { String(cString: $0) } ?? "", type: type,
        offset: fieldOffset(owner, index), isVariable: metadata.isVar, isStrong: metadata.isStrong)
    }
  }

  /// The first word of a type's metadata is its kind. The ABI fixes that of a struct at 0x200.
  private static func isStruct(_ type: Any.Type) -> Bool {
    unsafeBitCast(type, to: UnsafePointer<UInt>.self).pointee == 0x200
  }
}

// The runtime has exported these since Swift 5.4. They count inherited properties first.

@_silgen_name("swift_reflectionMirror_recursiveCount")
private func fieldCount(_ type: Any.Type) -> Int

@_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
private func fieldType(
  _ type: Any.Type, _ index: Int, _ metadata: UnsafeMutablePointer<_FieldReflectionMetadata>
) -> Any.Type

@_silgen_name("swift_reflectionMirror_recursiveChildOffset")
private func fieldOffset(_ type: Any.Type, _ index: Int) -> Int
