/// Frees a model one object at a time, by holding an object's children while it dies.
final class Releaser {
  private struct Held {
    /// Never nil. A bare `AnyObject` is copied by the test of uniqueness, and so always fails it.
    var instance: AnyObject?
    /// The layout of a struct or an enum, and nil for an object.
    var layout: Layout?
  }

  private let catalog = Catalog()
  private var waiting: [Held] = []
  private var layouts: [ObjectIdentifier: Layout?] = [:]

  init<Root>(taking root: inout Root?) {
    (try? catalog.linkedCodec(for: Root?.self))?.collect(root, with: self)
    root = nil
  }

  func add(object: AnyObject) { waiting.append(Held(instance: object)) }

  func add(value: AnyObject, as layout: Layout) {
    waiting.append(Held(instance: value, layout: layout))
  }

  /// Empties every variable that holds objects, in all that the root owns.
  func openCycles() {
    var objects: [AnyObject] = []
    var seen = Set<ObjectIdentifier>()
    var values = waiting.filter { $0.layout != nil }
    while let held = waiting.popLast() {
      guard held.layout == nil, let object = held.instance else {
        addChildren(of: held)
        continue
      }
      guard seen.insert(ObjectIdentifier(object)).inserted else { continue }
      objects.append(object)
      let start = waiting.count
      addChildren(of: held)
      // A deep value must not be freed by the emptying of its variable.
      values += waiting[start...].filter { $0.layout != nil }
    }
    for object in objects {
      for field in fields(of: object) { field.clear(in: object) }
    }
    waiting = values + objects.reversed().map { Held(instance: $0) }
  }

  func release() {
    while let last = waiting.indices.last {
      // Anything else that holds the object, be it in `waiting`, keeps its children too.
      let isDying = isKnownUniquelyReferenced(&waiting[last].instance)
      let held = waiting.removeLast()
      if isDying { addChildren(of: held) }
    }
  }

  private func addChildren(of held: Held) {
    guard let instance = held.instance else { return }
    if held.layout == nil, !(instance is any _ArchivableClass) {
      return CodedParts.children(of: instance).forEach(add(object:))
    }
    for field in held.layout?.fields ?? fields(of: instance) {
      field.collect(from: instance, with: self)
    }
  }

  private func fields(of object: AnyObject) -> [Field] {
    let key = ObjectIdentifier(type(of: object))
    if layouts[key] == nil {
      // A subclass that lacks the macro still has the properties that it inherits.
      let ancestors = sequence(first: type(of: object) as AnyClass, next: _getSuperclass)
      layouts[key] = .some(
        ancestors.lazy.compactMap { try? self.catalog.linkedLayout(of: $0) }.first)
    }
    return layouts[key]??.fields ?? []
  }
}
