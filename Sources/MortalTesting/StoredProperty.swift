/// What the runtime knows about a stored property, and `Mirror` does not tell.
struct StoredProperty {
  /// Counted from the first property of the first superclass.
  let index: Int
  let name: String
  let type: Any.Type
  let isStrong: Bool
  let isVariable: Bool

  private let offset: Int

  init(of owner: Any.Type, at index: Int) {
    self.index = index
    var field = FieldDescription()
    type = describeField(of: owner, at: index, in: &field)
    name = field.name.map { String(cString: $0) } ?? ""
    isStrong = field.isStrong
    isVariable = field.isVariable
    offset = fieldOffset(in: owner, at: index)
    field.freeName?(field.name)
  }

  static func count(in owner: Any.Type) -> Int { fieldCount(of: owner) }

  /// The properties of a class, those of its superclasses first.
  static func all(in owner: AnyClass) -> [StoredProperty] {
    (0..<count(in: owner)).map { StoredProperty(of: owner, at: $0) }
  }

  /// Where an instance of the property's class stores it. `Value` must have the layout of `type`.
  func location<Value>(in object: AnyObject, as _: Value.Type) -> UnsafeMutablePointer<Value> {
    (Unmanaged.passUnretained(object).toOpaque() + offset).assumingMemoryBound(to: Value.self)
  }
}

/// The layout of this is part of the runtime's stable interface.
private struct FieldDescription {
  var name: UnsafePointer<CChar>?
  var freeName: (@convention(c) (UnsafePointer<CChar>?) -> Void)?
  var isStrong = false
  var isVariable = false
}

@_silgen_name("swift_reflectionMirror_recursiveCount")
private func fieldCount(of type: Any.Type) -> Int

@_silgen_name("swift_reflectionMirror_recursiveChildOffset")
private func fieldOffset(in type: Any.Type, at index: Int) -> Int

@_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
private func describeField(
  of type: Any.Type, at index: Int, in description: UnsafeMutablePointer<FieldDescription>
) -> Any.Type
