import MortalWatch
import XCTest

/// The properties that a suite adds to `XCTestCase`, and that hold tracked objects after a test.
///
/// XCTest keeps every test case until the process ends. These properties may be released in its
/// stead, as a `tearDown` would. No other property is touched, since work that is still under way
/// may use it.
struct TestCaseProperties {
  private let testCase: XCTestCase
  private let mayChangeThem: Bool
  /// The properties that are not known to hold a tracked object.
  private var others: [StoredProperty]
  /// The holders that can be emptied, and those that cannot.
  private var releasable: [StoredProperty] = []
  private var unreleasable: [StoredProperty] = []

  init(of testCase: XCTestCase, mayChangeThem: Bool) {
    self.testCase = testCase
    self.mayChangeThem = mayChangeThem
    let inherited = StoredProperty.count(in: XCTestCase.self)
    others = StoredProperty.all(in: type(of: testCase)).dropFirst(inherited).filter(\.isStrong)
  }

  /// Whether some property might still hold a tracked object unnoticed.
  var hasOthers: Bool { !others.isEmpty }

  /// The name of a property that holds a tracked object and cannot be emptied, if there is one.
  var unreleasableHolder: String? { unreleasable.first.map { "\(type(of: testCase)).\($0.name)" } }

  /// Notes the properties that hold some objects, directly or, if `entersObjects`, through others.
  mutating func findHolders(of objects: [TrackedObject], entersObjects: Bool) {
    let wanted = Set(objects.filter(\.isAlive).map(\.id))
    let candidates = others
    others = []
    for property in candidates {
      let held = property.value(in: testCase).map {
        OwnedObjects(in: $0, entersObjects: entersObjects).objects
      }
      if held?.contains(where: { wanted.contains(.init(of: $0.object)) }) != true {
        others.append(property)
      } else if mayChangeThem, property.isVariable, property.type is any Emptiable.Type {
        releasable.append(property)
      } else {
        unreleasable.append(property)
      }
    }
  }

  /// Returns the objects that would outlive the test case, as far as is known.
  ///
  /// If reference counts do not settle that, the holders are emptied. An object that something else
  /// still keeps is put back, because the work that keeps it may read the property. So call this
  /// again when that work may have ended.
  func release(_ objects: [TrackedObject]) -> [TrackedObject] {
    guard !keptElsewhere(among: objects).isEmpty else { return [] }
    let restorers = releasable.map { property in
      (property.type as? any Emptiable.Type)?.empty(property, of: testCase)
    }
    for restore in restorers { restore?() }
    return keptElsewhere(among: objects)
  }

  private func keptElsewhere(among objects: [TrackedObject]) -> [TrackedObject] {
    let doomed = Set((releasable + unreleasable).compactMap(objectHeldOnly))
    return objects.filter { $0.isAlive && !doomed.contains($0.id) }
  }

  /// The object in a property, if that is the only strong reference to it.
  private func objectHeldOnly(by property: StoredProperty) -> TrackedObject.ID? {
    let wrapped = (property.type as? any OptionalType.Type)?.wrappedType ?? property.type
    guard wrapped is AnyClass else { return nil }
    let slot = property.location(in: testCase, as: AnyObject?.self)
    return isKnownUniquelyReferenced(&slot.pointee) ? slot.pointee.map(TrackedObject.ID.init) : nil
  }
}

extension StoredProperty {
  /// A copy of the property's value. The mirror of a class has only what that class adds.
  fileprivate func value(in object: AnyObject) -> Any? {
    guard !(object is any CustomReflectable) else { return nil }
    for mirror in sequence(first: Mirror(reflecting: object), next: \.superclassMirror) {
      let children = mirror.children
      let inherited = StoredProperty.count(in: mirror.subjectType) - children.count
      guard index >= inherited else { continue }
      return children[children.index(children.startIndex, offsetBy: index - inherited)].value
    }
    return nil
  }
}

/// A type with a value that holds nothing.
private protocol Emptiable {
  /// Empties a property of this type, and returns a closure that puts back an object that survived.
  static func empty(_ property: StoredProperty, of owner: AnyObject) -> () -> Void
}

private protocol OptionalType {
  static var wrappedType: Any.Type { get }
}

extension Optional: Emptiable, OptionalType {
  fileprivate static var wrappedType: Any.Type { Wrapped.self }

  fileprivate static func empty(_ property: StoredProperty, of owner: AnyObject) -> () -> Void {
    let slot = property.location(in: owner, as: Self.self)
    weak let object = slot.pointee.flatMap {
      type(of: $0 as Any) is AnyClass ? $0 as AnyObject : nil
    }
    // The value is released after the assignment, in case a `deinit` reads the property.
    withExtendedLifetime(slot.pointee.take()) {}
    return { if let survivor = object as? Wrapped, object != nil { slot.pointee = survivor } }
  }
}

/// A collection is emptied for good.
private protocol EmptiableCollection: Emptiable {
  init()
}

extension EmptiableCollection {
  fileprivate static func empty(_ property: StoredProperty, of owner: AnyObject) -> () -> Void {
    var value = Self()
    swap(&value, &property.location(in: owner, as: Self.self).pointee)
    return {}
  }
}

extension Array: EmptiableCollection {}
extension Set: EmptiableCollection {}
extension Dictionary: EmptiableCollection {}
