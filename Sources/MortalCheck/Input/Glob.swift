import MortalSystem

/// A pattern for paths. A pattern with no slash in it matches a name at any depth.
struct Glob: Sendable {
  private static let anyFolders = "**"

  /// The pattern as it was written.
  let text: String
  private let parts: [String]

  /// Returns `nil` for a pattern that is empty, or has only slashes.
  init?(_ pattern: String) {
    let parts = pattern.split(separator: "/").map(String.init)
    guard !parts.isEmpty else { return nil }
    text = pattern
    let isAnchored = parts.count > 1 || pattern.hasPrefix("/")
    self.parts = (isAnchored ? [] : [Self.anyFolders]) + parts.filter { $0 != "." }
  }

  /// Whether the pattern matches a path, or a folder that the path lies in.
  func covers(_ components: [String]) -> Bool {
    // Each number of leading components that the parts so far can match.
    var matchedCounts: Set = [0]
    for part in parts {
      guard let fewest = matchedCounts.min() else { return false }
      if part == Self.anyFolders {
        matchedCounts = Set(fewest...components.count)
      } else {
        let matching = matchedCounts.filter {
          $0 < components.count && fnmatch(part, components[$0], 0) == 0
        }
        matchedCounts = Set(matching.map { $0 + 1 })
      }
    }
    return !matchedCounts.isEmpty
  }
}
