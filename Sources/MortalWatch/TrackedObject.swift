/// An object that should soon be freed.
///
/// Sharing it is safe: nothing changes it, and its object is only ever compared with `nil`.
package final class TrackedObject: @unchecked Sendable {
  /// An address in a disguise, so that a list of them does not seem to hold the objects.
  package struct ID: Hashable, Codable, Sendable {
    private let complement: UInt

    package init(of object: AnyObject) { complement = ~UInt(bitPattern: ObjectIdentifier(object)) }

    var address: UInt { ~complement }
  }

  package let site: Site
  /// How long it may outlast the check.
  package let wait: Duration
  let type: AnyClass
  /// Where it is among an object and its parts, if those were tracked together.
  let position: PartGraph.Position?

  private weak let object: AnyObject?
  package let id: ID

  package init(
    _ object: AnyObject, at site: Site, wait: Duration, position: PartGraph.Position? = nil
  ) {
    self.site = site
    self.wait = wait
    self.position = position
    type = Swift.type(of: object)
    id = ID(of: object)
    self.object = object
  }

  package var isAlive: Bool { object != nil }

  /// The class of the object in which this one was found, if it is a part.
  var ownerType: AnyClass? { position?.isRoot == false ? position?.graph.rootType : nil }
}
