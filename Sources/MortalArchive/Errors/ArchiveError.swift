/// Why something could not be saved or loaded.
///
/// It prints as `teams[3].games[0].home: expected Team, found Player`.
public struct ArchiveError: Error, CustomStringConvertible, LocalizedError {
  /// The kinds of failure. Later versions may add more.
  public struct Code: Hashable, Sendable, CustomStringConvertible {
    /// There is no file to load, as on a program's first run.
    public static let noSuchFile = Code(description: "noSuchFile")
    /// The system could not read or write the file.
    public static let fileSystem = Code(description: "fileSystem")
    /// The data is something other than a keyed archive.
    public static let notAnArchive = Code(description: "notAnArchive")
    /// The archive is truncated, or its structure is broken.
    public static let damaged = Code(description: "damaged")
    /// A value is missing, has the wrong type or does not fit.
    public static let mismatch = Code(description: "mismatch")
    /// The archive names a class that is unknown or not allowed.
    public static let unknownClass = Code(description: "unknownClass")
    /// The model cannot be saved, or cannot be built from the archive, as its types are written.
    public static let unsupported = Code(description: "unsupported")
    /// The model's own code threw an error, in a hook, a `Codable` method or `init(coder:)`.
    public static let rejected = Code(description: "rejected")
    /// A stated limit of size or depth was passed.
    public static let tooLarge = Code(description: "tooLarge")
    /// Another process has changed the file since the store last read or wrote it.
    public static let conflict = Code(description: "conflict")
    /// The archive has a key that the model does not know, and that would be lost.
    public static let unknownKey = Code(description: "unknownKey")

    public let description: String
  }

  public let code: Code
  /// The cause, and often the cure.
  public let message: String
  /// The way from the root to the value at fault. Empty for the root, or for the whole file.
  public internal(set) var path = ""
  /// The file concerned, if there is one.
  public internal(set) var file: String?
  /// What the model threw, if the code is ``Code/rejected``.
  public internal(set) var underlyingError: (any Error)?

  /// Whether `path` starts at the root, so that no step may be put in front of it.
  var hasWholePath = false

  package init(_ code: Code, _ message: String) {
    self.code = code
    self.message = message
  }

  /// Wraps what the model's own code threw.
  init(wrapping error: any Error) {
    if let own = error as? ArchiveError {
      self = own
    } else {
      self.init(.rejected, "\(error)")
      underlyingError = error
    }
  }

  public var description: String {
    [file ?? "", path, message].filter { !$0.isEmpty }.joined(separator: ": ")
  }

  public var errorDescription: String? { description }

  package static let repeatsTooMuch = ArchiveError(
    .tooLarge, "the archive repeats its values so often that it would fill memory")
}
