import MortalHeap

/// Walks the objects that a value holds strongly, in its stored properties and their collections.
///
/// It does not enter closures, the toolchain's own classes, or a type with a mirror of its own.
enum OwnedObjects {
  /// Calls `visit` once with each object, the nearest first, and with what it returned for the
  /// object's owner. If it returns `nil`, the object is not entered.
  static func visit<Mark>(in root: Any, from mark: Mark, _ visit: (AnyObject, Mark) -> Mark?) {
    var (level, seen) = ([(value: root, mark: mark)], Set<ObjectIdentifier>())
    var seenValues = Set<[UInt8]>()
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
          let parts = parts(ofValue: value, isToolchains: isToolchain(type))
          // Copies of an array or an indirect enum share what they hold, however often they nest.
          if parts.count < 2 || seenValues.insert(identity(of: value)).inserted {
            level += parts.map { ($0, mark) }
          }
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

  private static func identity(of value: Any) -> [UInt8] {
    func bytes<Value>(of value: Value) -> [UInt8] { withUnsafeBytes(of: value, Array.init) }
    return bytes(of: ObjectIdentifier(type(of: value))) + _openExistential(value, do: bytes)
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
    var (fields, end) = ([Any](), StoredProperty.count(in: type))
    for mirror in sequence(first: Mirror(reflecting: value), next: \.superclassMirror) {
      guard isWanted(mirror.subjectType), mirror.children.count <= end else { break }
      end -= mirror.children.count
      for (offset, index) in mirror.children.indices.enumerated() {
        if StoredProperty(of: type, at: end + offset).isStrong {
          fields.append(mirror.children[index].value)
        }
      }
    }
    return fields
  }
}
