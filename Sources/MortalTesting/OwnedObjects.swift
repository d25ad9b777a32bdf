import MortalRuntime

/// The objects that a value holds strongly, in its stored properties and their collections.
///
/// The walk does not enter closures, the toolchain's own classes, or a type with a mirror of its
/// own.
struct OwnedObjects {
  /// The objects, the nearest first, each with its node in `held`. An object root is the first.
  private(set) var objects: [(object: AnyObject, node: Int)] = []
  /// The nodes that each node holds. Node 0 is the root.
  private(set) var held: [[Int]] = [[]]

  private var nodeOfObject: [ObjectIdentifier: Int] = [:]
  /// Copies of an array or an indirect enum share what they hold, so each is walked only once.
  private var nodeOfValue: [[UInt8]: Int] = [:]
  private var isToolchainType: [ObjectIdentifier: Bool] = [:]

  /// Finds what an object owns, apart from the exceptions and what lies only behind those.
  init(of root: AnyObject, except exceptions: Set<ObjectIdentifier>) {
    objects = [(root, 0)]
    nodeOfObject[ObjectIdentifier(root)] = 0
    enterObjects(except: exceptions)
  }

  /// Finds the objects in a value, and if `entersObjects`, all that those own.
  init(in value: Any, entersObjects: Bool = true) {
    addObjects(in: [value], heldBy: 0, except: [])
    if entersObjects { enterObjects(except: []) }
  }

  private mutating func enterObjects(except exceptions: Set<ObjectIdentifier>) {
    var next = 0
    while next < objects.count {
      let (object, node) = objects[next]
      next += 1
      guard !(object is any CustomReflectable) else { continue }
      let fields = Self.strongFields(of: object) { !isToolchain($0) }
      addObjects(in: fields, heldBy: node, except: exceptions)
    }
  }

  /// Adds the objects that lie in some values, however deep inside structs and collections.
  private mutating func addObjects(
    in values: [Any], heldBy owner: Int, except exceptions: Set<ObjectIdentifier>
  ) {
    var pending = values.reversed().map { (value: $0, holder: owner) }
    while let (value, holder) = pending.popLast() {
      let type = type(of: value)
      if type is AnyClass {
        let object = value as AnyObject
        let isWanted = !isToolchain(type) && !exceptions.contains(ObjectIdentifier(object))
        if isWanted { add(object, heldBy: holder) }
        continue
      }
      let parts = Self.parts(ofValue: value, isToolchains: isToolchain(type))
      guard let node = parts.count < 2 ? holder : add(value: value, heldBy: holder) else {
        continue
      }
      pending += parts.reversed().map { ($0, node) }
    }
  }

  private mutating func add(_ object: AnyObject, heldBy holder: Int) {
    let node = nodeOfObject[ObjectIdentifier(object)] ?? held.count
    held[holder].append(node)
    guard node == held.count else { return }
    held.append([])
    nodeOfObject[ObjectIdentifier(object)] = node
    objects.append((object, node))
  }

  /// Returns the value's node if it is new, and `nil` if it has been walked already.
  private mutating func add(value: Any, heldBy holder: Int) -> Int? {
    let identity = Self.identity(of: value)
    let node = nodeOfValue[identity] ?? held.count
    held[holder].append(node)
    guard node == held.count else { return nil }
    held.append([])
    nodeOfValue[identity] = node
    return node
  }

  private mutating func isToolchain(_ type: Any.Type) -> Bool {
    if let known = isToolchainType[ObjectIdentifier(type)] { return known }
    let name = String(reflecting: type)
    let answer =
      !name.contains(".") || Toolchain.modules.contains(String(name.prefix { $0 != "." }))
    isToolchainType[ObjectIdentifier(type)] = answer
    return answer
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
    var fields: [Any] = []
    var end = StoredProperty.count(in: type)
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
