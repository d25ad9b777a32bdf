/// Saves and loads graphs of objects, with cycles and at any depth, as keyed archives.
public enum Archive {
  /// The two forms of a keyed archive. Reading needs no format: it is told from the contents.
  public struct Format: Hashable, Sendable, CustomStringConvertible {
    public static let binary = Format(description: "binary")
    public static let xml = Format(description: "xml")

    public let description: String
  }
}
