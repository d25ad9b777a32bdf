/// What the runtime knows about a stored property, and `Mirror` does not tell.
struct StoredProperty {
  let name: String
  let type: Any.Type
  let isStrong: Bool

  private let offset: Int

  /// - Parameter index: Counted from the first property of the first superclass.
  init(of owner: Any.Type, at index: Int) {
    var field = FieldDescription()
    type = describeField(of: owner, at: index, in: &field)
    (name, isStrong) = (field.name.map { String(cString: $0) } ?? "", field.isStrong)
    offset = fieldOffset(in: owner, at: index)
    field.freeName?(field.name)
  }

  static func count(in owner: Any.Type) -> Int { fieldCount(of: owner) }

  /// Sets a property of an object, if it has one of this name and this very type.
  static func set<Value>(_ name: String, of object: AnyObject, to value: Value) {
    let owner: AnyClass = Swift.type(of: object)
    let all = (0..<count(in: owner)).lazy.map { StoredProperty(of: owner, at: $0) }
    guard
      let property = all.first(where: { $0.name == name && $0.type == Value.self && $0.isStrong })
    else { return }
    (Unmanaged.passUnretained(object).toOpaque() + property.offset).assumingMemoryBound(
      to: Value.self
    ).pointee = value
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
