/// What Xcode's projects and the bundles' property lists say about a project's files.
struct BuildFacts: Sendable {
  var projects: [XcodeProject] = []
  /// The strings of the `Info.plist` files, any of which may name a nib.
  var texts: Set<Name> = []
  /// For each project or property list that could not be read, its path and the reason.
  var failures: [(path: String, reason: String)] = []

  /// The targets that a file is in, each as its project's index and its own.
  func targets(containing file: AbsolutePath) -> Set<[Int]> {
    var found: Set<[Int]> = []
    for (projectIndex, project) in projects.enumerated() {
      for (index, target) in project.targets.enumerated() where target.contains(file) {
        found.insert([projectIndex, index])
      }
    }
    return found
  }
}

/// The targets of one `.xcodeproj`.
struct XcodeProject: Sendable {
  struct Target: Sendable {
    var isTest = false
    /// The files that it lists one by one.
    var files: Set<AbsolutePath> = []
    /// Its folder-based groups, all of whose files it has.
    var folders: [AbsolutePath] = []
    /// The files in those folders that it leaves out.
    var exceptions: Set<AbsolutePath> = []

    func contains(_ file: AbsolutePath) -> Bool {
      files.contains(file)
        || folders.contains(where: file.isInside) && !exceptions.contains(where: file.isInside)
    }
  }

  /// The folder that the `.xcodeproj` lies in.
  let folder: AbsolutePath
  var targets: [Target] = []
  /// The headers and the local packages that it lists. They are in no target.
  var otherPaths: [AbsolutePath] = []
  /// The `Info.plist` files that it lists.
  var propertyLists: [AbsolutePath] = []
  /// The values of the build settings that go into an `Info.plist`, and so may name a nib.
  var texts: Set<Name> = []
}

/// A path from the root, with no `.` or `..` in it. Links are not followed.
///
/// Paths are equal whatever their case, as on the Mac, where Xcode's projects are written.
struct AbsolutePath: Hashable, Sendable {
  let components: [String]
  private let key: String

  /// - Parameter base: The folder that a relative path starts from.
  init(_ path: String, from base: AbsolutePath? = nil) {
    var components = path.hasPrefix("/") ? [] : base?.components ?? []
    for name in path.split(separator: "/") where name != "." {
      if name == ".." { _ = components.popLast() } else { components.append(String(name)) }
    }
    self.components = components
    key = components.map { $0.lowercased() + "/" }.joined()
  }

  var text: String { "/" + components.joined(separator: "/") }
  var parent: AbsolutePath { AbsolutePath("..", from: self) }

  /// Whether it is a folder's own path, or lies in that folder.
  func isInside(_ folder: AbsolutePath) -> Bool { key.utf8.starts(with: folder.key.utf8) }

  /// The way to it from a folder, as in `../App/Main.swift`.
  func relative(to folder: AbsolutePath) -> String {
    let shared = zip(components, folder.components).prefix(while: ==).count
    let ascents = Array(repeating: "..", count: folder.components.count - shared)
    let names = ascents + components.dropFirst(shared)
    return names.isEmpty ? "." : names.joined(separator: "/")
  }

  static func == (left: Self, right: Self) -> Bool { left.key == right.key }
  func hash(into hasher: inout Hasher) { hasher.combine(key) }
}
