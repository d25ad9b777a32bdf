import MortalSystem

/// An identifier, stored as its 64-bit hash.
///
/// Facts therefore hold no strings, and can be cached as plain bytes. ``Project/spelling(of:)``
/// gives the text back.
struct Name: Hashable, BitwiseCopyable, Sendable, ExpressibleByStringLiteral {
  /// Stands for a missing name, such as the label of an unlabelled argument.
  static let none = Name("")
  static let initializer = Name("init")
  static let deinitializer = Name("deinit")
  static let receiver = Name("self")
  static let subscriptSetter = Name("subscript.set")
  static let selfType = Name("Self")

  private static let capitalizedBit: UInt64 = 1 << 0
  private static let projectionBit: UInt64 = 1 << 1

  /// The hash, shifted left to make room for the two bits above.
  private let bits: UInt64

  init(bytes: some Collection<UInt8>) {
    var hash = FNV1a()
    hash.combine(bytes: bytes)
    let shifted = hash.value << 2
    switch Unicode.Scalar(bytes.first ?? 0) {
    case "A"..."Z": bits = shifted | Self.capitalizedBit
    case "_" where ("A"..."Z").contains(Unicode.Scalar(bytes.dropFirst().first ?? 0)):
      bits = shifted | Self.capitalizedBit
    case "$": bits = shifted | Self.projectionBit
    default: bits = shifted
    }
  }

  init(_ text: String) { self.init(bytes: text.utf8) }
  init(stringLiteral text: String) { self.init(text) }

  /// Whether it begins with a capital letter, as a type's name does. `_Storage` counts too.
  var isCapitalized: Bool { bits & Self.capitalizedBit != 0 }
  /// Whether it begins with `$`, as a property wrapper's projection does.
  var isProjection: Bool { bits & Self.projectionBit != 0 }
}

extension Set<Name> {
  /// Creates the set of the names in `words`, which are separated by white space.
  init(words: String) { self.init(words.words.map { Name($0) }) }
}

extension String {
  var words: [String] { split(whereSeparator: \.isWhitespace).map(String.init) }
  var capitalizedFirst: String { prefix(1).uppercased() + dropFirst() }
  var lowercasedFirst: String { prefix(1).lowercased() + dropFirst() }

  /// `viewDidLoad` gives `view`, `did` and `load`.
  var camelCaseWords: [String] {
    map { $0.isUppercase ? " " + $0.lowercased() : String($0) }.joined().words
  }
}
