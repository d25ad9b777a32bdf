import MortalSystem

/// A pattern for paths. One with no slash in it matches a name at any depth.
struct Glob: Sendable {
  private let parts: [String]

  init(_ pattern: String) {
    let parts = pattern.pathComponents.map(String.init)
    let isAnchored = parts.count > 1 || pattern.hasPrefix("/")
    self.parts = (isAnchored ? [] : ["**"]) + parts.filter { $0 != "." }
  }

  /// Whether the pattern matches a path, or a folder that the path lies in.
  func covers(_ components: [Substring]) -> Bool {
    // The numbers of components that the parts so far can stand for.
    var ends: Set = [0]
    for part in parts {
      guard let first = ends.min() else { return false }
      ends =
        part == "**"
        ? Set(first...components.count)
        : Set(
          ends.filter { $0 < components.count && fnmatch(part, String(components[$0]), 0) == 0 }
            .map { $0 + 1 })
    }
    return !ends.isEmpty
  }
}
