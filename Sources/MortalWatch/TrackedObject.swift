/// An object that should soon be freed.
///
/// Sharing it is safe: nothing changes it, and its object is only ever compared with `nil`.
package final class TrackedObject: @unchecked Sendable {
  package let site: Site
  /// How long it may outlast the check.
  package let wait: Duration
  let type: AnyClass
  /// The tracked object in which this one was found, if it is a part.
  let owner: TrackedObject?

  private weak let object: AnyObject?
  /// The complement of its address, so that this is no pointer to it.
  private let disguise: UInt

  package init(_ object: AnyObject, at site: Site, wait: Duration, owner: TrackedObject? = nil) {
    (self.site, self.wait, self.owner) = (site, wait, owner)
    (type, disguise) = (Swift.type(of: object), ~UInt(bitPattern: ObjectIdentifier(object)))
    self.object = object
  }

  package var isAlive: Bool { object != nil }
  package var address: UInt { ~disguise }
}
