import MortalHeap

/// Walks the objects that a value holds strongly, in its stored properties and their collections.
///
/// It does not enter closures, the toolchain's own classes, or a type with a mirror of its own.
enum OwnedObjects {
  /// Calls `visit` once with each object, the nearest first, and with what it returned for the
  /// object's owner. If it returns `nil`, the object is not entered.
  static func visit<Mark>(in root: Any, from mark: Mark, _ visit: (AnyObject, Mark) -> Mark?) {
    var (level, seen) = ([(value: root, mark: mark)], Set<ObjectIdentifier>())
    var isToolchains: [ObjectIdentifier: Bool] = [:]
    func isToolchain(_ type: Any.Type) -> Bool {
      if let known = isToolchains[ObjectIdentifier(type)] { return known }
      let name = String(reflecting: type)
      let answer =
        !name.contains(".") || Toolchain.modules.contains(String(name.prefix { $0 != "." }))
      isToolchains[ObjectIdentifier(type)] = answer
      return answer
    }
    while !level.isEmpty {
      var next: [(value: Any, mark: Mark)] = []
      // What lies inside a struct or a collection is as near as that is.
      while var (value, mark) = level.popLast() {
        let type = type(of: value)
        guard type is AnyClass else {
          level += parts(ofValue: value, isToolchains: isToolchain(type)).map { ($0, mark) }
          continue
        }
        let object = value as AnyObject
        guard !isToolchain(type), seen.insert(ObjectIdentifier(object)).inserted,
          let own = visit(object, mark)
        else { continue }
        (value, mark) = (object, own)
        if !(value is any CustomReflectable) {
          next += strongFields(of: value) { !isToolchain($0) }.map { ($0, mark) }
        }
      }
      level = next
    }
  }

  private static func parts(ofValue value: Any, isToolchains: Bool) -> [Any] {
    func isPlain<Elements: Collection>(_: Elements) -> Bool { _isPOD(Elements.Element.self) }
    let mirror = Mirror(reflecting: value)
    switch mirror.displayStyle {
    case .collection, .set, .dictionary:
      guard isToolchains, (value as? any Collection).map({ isPlain($0) }) != true else { return [] }
      return mirror.children.map(\.value)
    case .optional, .tuple: return mirror.children.map(\.value)
    case .enum: return value is any CustomReflectable ? [] : mirror.children.map(\.value)
    case .struct: return value is any CustomReflectable ? [] : strongFields(of: value) { _ in true }
    default: return []
    }
  }

  /// A mirror does not say which fields are weak, and reading a dangling `unowned` one would crash.
  private static func strongFields(of value: Any, declaredIn isWanted: (Any.Type) -> Bool) -> [Any]
  {
    let type = type(of: value)
    var (fields, end) = ([Any](), fieldCount(of: type))
    for mirror in sequence(first: Mirror(reflecting: value), next: \.superclassMirror) {
      guard isWanted(mirror.subjectType), mirror.children.count <= end else { break }
      end -= mirror.children.count
      for (offset, index) in mirror.children.indices.enumerated() {
        var field = FieldDescription()
        _ = describeField(of: type, at: end + offset, in: &field)
        field.freeName?(field.name)
        if field.isStrong { fields.append(mirror.children[index].value) }
      }
    }
    return fields
  }
}

/// What the runtime fills in about a stored property. The layout is part of its stable interface.
private struct FieldDescription {
  var name: UnsafePointer<CChar>?
  var freeName: (@convention(c) (UnsafePointer<CChar>?) -> Void)?
  var isStrong = false
  var isVariable = false
}

@_silgen_name("swift_reflectionMirror_recursiveCount")
private func fieldCount(of type: Any.Type) -> Int

@_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
private func describeField(
  of type: Any.Type, at index: Int, in description: UnsafeMutablePointer<FieldDescription>
) -> Any.Type
