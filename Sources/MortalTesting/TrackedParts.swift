import MortalWatch

/// What else ``trackForLeaks(_:and:within:fileID:filePath:line:column:)`` tracks with an object.
///
/// An object owns what its stored properties hold strongly at the moment it is tracked, also inside
/// structs, enums and collections, and what those objects own in turn. The properties are read
/// without a lock, so nothing may be changing them.
///
/// Every part must be freed, unless ``whatItOwns(except:)`` names it or a global holds it through
/// constants alone, as with `static let shared`.
public struct TrackedParts: Sendable {
  private let exceptions: Set<ObjectIdentifier>

  /// Every object that it owns.
  public static var whatItOwns: TrackedParts { TrackedParts(exceptions: []) }

  /// Every object that it owns, but for some that it shares, and all that lies behind those.
  public static func whatItOwns(except shared: AnyObject...) -> TrackedParts {
    TrackedParts(exceptions: Set(shared.map(ObjectIdentifier.init)))
  }

  /// A record of the object itself, and one of each part.
  func track(in object: AnyObject, at site: Site, wait: Duration) -> [TrackedObject] {
    let owned = OwnedObjects(of: object, except: exceptions)
    let graph = PartGraph(rootType: type(of: object), held: owned.held)
    return owned.objects.map {
      TrackedObject($0.object, at: site, wait: wait, position: .init($0.node, in: graph))
    }
  }
}
