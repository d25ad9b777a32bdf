import Foundation

/// Finds the project that a single file belongs to.
enum ProjectRoot {
  /// The files and the endings of folders that mark the top of a project.
  private static let markers = [
    Configuration.fileName, "Package.swift", "Podfile", "Project.swift",
  ]
  private static let markerEndings = [".xcodeproj", ".xcworkspace"]

  /// The folders around those of some paths that are files. Each is relative if its file's path is.
  static func folders(around paths: [String]) -> [String] {
    var roots: [String] = []
    var seen: Set<String> = []
    for path in paths where (try? FileSystem.status(of: path))?.kind == .file {
      let parent = FileSystem.realPath(of: path).parent
      guard seen.insert(parent.text).inserted, let root = root(above: parent) else { continue }
      let text = path.hasPrefix("/") ? root.text : root.relative(to: FileSystem.workingDirectory)
      if !roots.contains(text) { roots.append(text) }
    }
    return roots
  }

  /// In a repository, the outermost project or else the repository's top. Elsewhere, the nearest.
  private static func root(above start: AbsolutePath) -> AbsolutePath? {
    var projects: [AbsolutePath] = []
    var folder = start
    while true {
      let names = (try? FileManager.default.contentsOfDirectory(atPath: folder.text)) ?? []
      if names.contains(where: isMarker) { projects.append(folder) }
      if names.contains(".git") { return projects.last ?? folder }
      // A search from further up would never come into a hidden folder.
      guard folder.components.last?.hasPrefix(".") == false else { return projects.first }
      folder = folder.parent
    }
  }

  private static func isMarker(_ name: String) -> Bool {
    markers.contains(name) || markerEndings.contains(where: name.hasSuffix)
  }
}
