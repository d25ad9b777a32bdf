#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// A line of source code.
package struct SourceLocation: Hashable, Sendable {
  package let file: String
  package let line: Int
  /// Counted from 1, in bytes of UTF-8, as the compiler does. Debug information gives none.
  package let column: Int?

  /// Creates a location, with `.` and any `..` that can be resolved taken out of its path.
  package init(file: String, line: Int, column: Int? = nil) {
    self.file = Self.normalized(file)
    self.line = line
    self.column = column
  }

  /// As in `Screen.swift:12`.
  package var shortText: String { "\(fileName):\(line)" }

  var isAbsolute: Bool { file.hasPrefix("/") }
  var fileName: String { URL(filePath: file, directoryHint: .notDirectory).lastPathComponent }

  /// The same place, with a path from `directory` if the file lies inside that.
  func relative(to directory: String) -> SourceLocation {
    guard !directory.isEmpty, file.hasPrefix(directory + "/") else { return self }
    let path = String(file.dropFirst(directory.count + 1))
    return SourceLocation(file: path, line: line, column: column)
  }

  /// `URL.standardized` cannot do this for a relative path: it turns `../App/A.swift` into
  /// `App/A.swift`, which is another file.
  private static func normalized(_ path: String) -> String {
    var components: [Substring] = []
    for component in path.split(separator: "/") where component != "." {
      if component == "..", let last = components.last, last != ".." {
        components.removeLast()
      } else {
        components.append(component)
      }
    }
    return (path.hasPrefix("/") ? "/" : "") + components.joined(separator: "/")
  }
}
