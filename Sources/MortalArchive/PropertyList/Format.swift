/// Saves and loads graphs of objects, with cycles and at any depth, as keyed archives.
///
/// The root may be of any type that a property of an `@Archivable` class may have. Each function
/// does all its work on the calling thread, in constant stack. See ``ArchiveStore`` for another way.
public enum Archive {
  /// The two forms of a keyed archive. Reading needs no format: it is told from the contents.
  public struct Format: Hashable, Sendable, CustomStringConvertible {
    public static let binary = Format(description: "binary")
    public static let xml = Format(description: "xml")

    public let description: String
  }
}
