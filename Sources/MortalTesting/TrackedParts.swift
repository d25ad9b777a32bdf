import MortalWatch

/// What else ``trackForLeaks(_:and:within:fileID:filePath:line:column:)`` tracks with an object.
///
/// An object owns what its stored properties hold strongly at the moment it is tracked, also inside
/// structs, enums and collections, and what those objects own in turn. The properties are read without
/// a lock, so nothing may be changing them.
public struct TrackedParts: Sendable {
  private let exceptions: Set<ObjectIdentifier>

  /// Every object that it owns.
  public static var whatItOwns: TrackedParts { TrackedParts(exceptions: []) }

  /// Every object that it owns, but for some that it shares, and all that lies behind those.
  public static func whatItOwns(except shared: AnyObject...) -> TrackedParts {
    TrackedParts(exceptions: Set(shared.map(ObjectIdentifier.init)))
  }

  func all(in object: AnyObject, trackedAs root: TrackedObject) -> [TrackedObject] {
    var parts: [TrackedObject] = []
    OwnedObjects.visit(in: object, from: root) { part, owner in
      guard part !== object else { return root }
      guard !exceptions.contains(ObjectIdentifier(part)) else { return nil }
      parts.append(TrackedObject(part, at: root.site, wait: root.wait, owner: owner))
      return parts.last
    }
    return parts
  }
}
