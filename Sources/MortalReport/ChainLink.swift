/// A line of source code.
package struct SourceLocation: Hashable, Sendable {
  package let file: String
  package let line: Int
  /// Counted from 1, in bytes of UTF-8, as the compiler does. Debug information gives none.
  package let column: Int?

  /// Creates a location, with any `.` and `..` taken out of its path.
  package init(file: String, line: Int, column: Int? = nil) {
    var components: [Substring] = []
    for component in file.split(separator: "/") where component != "." {
      let goesUp = component == ".." && components.last.map { $0 != ".." } == true
      if goesUp { components.removeLast() } else { components.append(component) }
    }
    self.file = (file.first == "/" ? "/" : "") + components.joined(separator: "/")
    (self.line, self.column) = (line, column)
  }

  var isAbsolute: Bool { file.utf8.first == UInt8(ascii: "/") }
  var fileName: String { String(file.split(separator: "/").last ?? "") }

  /// The same place, with a path from `directory` if the file lies inside that.
  func relative(to directory: String) -> SourceLocation {
    guard file.hasPrefix(directory + "/") else { return self }
    return SourceLocation(
      file: String(file.dropFirst(directory.count + 1)), line: line, column: column)
  }
}

/// One step of a chain: a holder, and the way in which it holds the next.
package struct ChainLink: Equatable, Sendable {
  /// A type with its module, or a closure.
  package var holder: String
  package var shortHolder: String
  /// The name of the property or capture, as in `children`.
  package var via: String
  /// The same for people, as in `.children[…]` or `captures self`.
  package var phrase: String
  package var location: SourceLocation?
  /// Whether no type says that the reference is strong.
  package var isGuessed: Bool
  /// How often the link occurs in a loop that is too long to show whole.
  package var repeats = 1

  package init(
    holder: String, shortHolder: String, via: String, phrase: String,
    location: SourceLocation? = nil, isGuessed: Bool = false
  ) {
    (self.holder, self.shortHolder, self.via, self.phrase) = (holder, shortHolder, via, phrase)
    (self.location, self.isGuessed) = (location, isGuessed)
  }
}
