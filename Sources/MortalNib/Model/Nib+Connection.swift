extension Nib {
  /// A line that the author drew from one object to another.
  public struct Connection: Sendable {
    /// The kinds of connection. One that a later Xcode adds has the name of its element.
    public struct Kind: Hashable, Sendable, CustomStringConvertible {
      public static let outlet = Kind(description: "outlet")
      public static let outletCollection = Kind(description: "outletCollection")
      public static let action = Kind(description: "action")
      public static let binding = Kind(description: "binding")
      public static let segue = Kind(description: "segue")

      public let description: String

      package var isOutlet: Bool { self == .outlet || self == .outletCollection }
    }

    public let kind: Kind
    /// An outlet's property, an action's selector, a binding's name or a segue's identifier.
    public let label: String
    /// A position in ``Nib/objects``: the holder of an outlet, or the control of an action.
    public internal(set) var source: Int
    /// Positions in ``Nib/objects``. Only a compiled outlet collection has more than one.
    public internal(set) var destinations: [Int]
    /// A binding's key path, an action's event or a segue's kind.
    public internal(set) var detail: String?
    /// Where it is, if the file is a xib or a storyboard.
    public internal(set) var line: Int?

    /// The first of ``destinations``, which is never empty.
    public var destination: Int { destinations[0] }

    /// The same connection between other positions.
    func renumbered(_ position: (Int) -> Int) -> Connection {
      var connection = self
      (connection.source, connection.destinations) = (position(source), destinations.map(position))
      return connection
    }
  }
}
