/// An identifier, as its 64-bit hash. Facts then hold no strings, and are cached as plain bytes.
struct Name: Hashable, BitwiseCopyable, Sendable, ExpressibleByStringLiteral {
  /// The name of what has none, such as an argument with no label.
  static let none = Name("")
  static let initializer = Name("init")
  static let receiver = Name("self")

  /// The two lowest bits say how the identifier begins.
  private let bits: UInt64

  init(bytes: some Collection<UInt8>) {
    var hash: UInt64 = 0xcbf2_9ce4_8422_2325
    for byte in bytes { hash = (hash ^ UInt64(byte)) &* 0x100_0000_01b3 }
    let first = bytes.first ?? 0
    bits = hash << 2 | (first >= 65 && first <= 90 ? 1 : 0) | (first == 36 ? 2 : 0)
  }

  init(_ text: String) { self.init(bytes: text.utf8) }
  init(stringLiteral text: String) { self.init(text) }

  var isCapitalized: Bool { bits & 1 != 0 }
  /// Whether it begins with `$`, as a property wrapper's projection does.
  var isProjection: Bool { bits & 2 != 0 }
}

extension Set<Name> {
  /// The names in a text that separates them with white space.
  init(words: String) { self.init(words.words.map { Name($0) }) }
}

extension String {
  var words: [String] { split(whereSeparator: \.isWhitespace).map(String.init) }
  var capitalizedFirst: String { prefix(1).uppercased() + dropFirst() }
}
