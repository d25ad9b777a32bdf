/// How fit one link of a loop is to be broken. The link with the greatest blame gets the fix.
///
/// Heap and source findings share this ranking. It looks first at what kind of link it is, then at
/// what is known about who owns whom, and last at what the property's name suggests.
package struct Blame: Comparable, Sendable {
  /// The kinds of link, from the least fit to the fittest.
  package enum Kind: Comparable, Sendable {
    /// A reference that the user's code does not declare.
    case foreign
    /// An element of a collection, or another place that cannot be declared `weak`.
    case element
    case property
    case captureOfClosure
    /// A reference that is known to point at its holder's owner, such as `parent`.
    case backReference
    /// A subscription, or a framework's hold on what was registered with it.
    case registration
    case captureOfForeignObject
    case captureOfUsersObject
  }

  /// Which way a property's name suggests that it points.
  private enum Direction: Comparable {
    case towardsPart
    case unknown
    case towardsOwner
  }

  /// A property with exactly such a name points at its holder's owner.
  private static let backReferences: Set = [
    "parent", "owner", "delegate", "dataSource", "coordinator", "previous", "prev", "superview",
  ]

  /// The first or last word of a name that often points at an owner, as in `parentNode`.
  private static let ownerWords: Set = [
    "parent", "owner", "delegate", "datasource", "coordinator", "previous", "prev", "superview",
    "back", "container", "controller", "manager", "host", "root",
  ]

  /// The first or last word of a name that often points at a part, as in `firstChild`.
  private static let partWords: Set = [
    "child", "children", "sub", "subview", "next", "first", "content", "contents",
  ]

  /// The last word of a collection of objects that are told about its holder, and not owned by it.
  private static let audienceWords: Set = ["listeners", "observers", "delegates", "subscribers"]

  package let kind: Kind
  /// How strongly the code shows that the link leads to an owner. A heap does not show that.
  package var evidenceOfOwner = 0

  private var direction = Direction.unknown

  package init(_ kind: Kind) { self.kind = kind }

  /// The blame of a property that could be declared `weak`.
  package static func property(named name: String) -> Blame {
    if backReferences.contains(name) { return Blame(.backReference) }
    var blame = Blame(.property)
    let words = Identifier(name).outerWords
    if !words.isDisjoint(with: ownerWords) {
      blame.direction = .towardsOwner
    } else if !words.isDisjoint(with: partWords) {
      blame.direction = .towardsPart
    }
    return blame
  }

  /// The blame of a property that is known to own what it points at.
  package static var part: Blame {
    var blame = Blame(.property)
    blame.direction = .towardsPart
    return blame
  }

  /// The blame of an element of the collection in a property.
  package static func element(ofCollectionNamed name: String) -> Blame {
    let isAudience = Identifier(name).words.last.map(audienceWords.contains) == true
    return Blame(isAudience ? .backReference : .element)
  }

  /// Whether it is a property about which nothing says which way it points.
  package var isUndecidedProperty: Bool { self == Blame(.property) }

  /// Whether its name says that it points at its holder's owner.
  package var pointsAtOwner: Bool { kind == .backReference || direction == .towardsOwner }
  package var pointsAtPart: Bool { direction == .towardsPart }

  package static func < (left: Blame, right: Blame) -> Bool {
    (left.kind, left.evidenceOfOwner, left.direction)
      < (right.kind, right.evidenceOfOwner, right.direction)
  }
}
