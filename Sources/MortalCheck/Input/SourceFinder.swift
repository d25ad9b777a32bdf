import Foundation
import MortalReport
import MortalSystem

/// A file to check.
package struct Source: Sendable {
  package enum Kind: Sendable {
    case swift, objectiveC, nib

    init?(pathExtension: String) {
      switch pathExtension {
      case "swift": self = .swift
      case "h", "m", "mm": self = .objectiveC
      case "xib", "storyboard", "nib": self = .nib
      default: return nil
      }
    }
  }

  /// It begins with a path as the user gave it.
  package let path: String
  package let kind: Kind
  package let size: Int
  /// Whether it lies in a folder of tests, below the path that was given.
  fileprivate(set) var isInTestFolder: Bool
  /// Whether it is read only because it is in the same project as a file that was given.
  let isContext: Bool
}

/// Lists the files under some paths, each once. It leaves out those that are not the project's own.
package struct SourceFinder {
  private static let foreignFolders = Set(
    """
    Pods Carthage SourcePackages node_modules DerivedData build Build Vendor vendor Vendors
    ThirdParty third_party third-party
    """.words)
  private static let productExtensions = Set("app appex framework xcframework xcarchive dSYM".words)
  private static let projectExtension = "xcodeproj"

  /// A file or a folder that is still to be visited.
  private struct Item {
    let path: String
    let pathExtension: String
    /// Its components as the configuration's patterns see them.
    let components: [String]?
    var isInTestFolder = false
    /// Whether it lies in vendored code or a build product, and is not included.
    var isForeign = false
    /// If it lies in a folder-based group, the targets of which one must have it.
    var targets: [XcodeProject.Target]?

    var kind: Source.Kind? { Source.Kind(pathExtension: pathExtension) }
  }

  package private(set) var sources: [Source] = []
  /// The folders of build products and vendored code that were passed over.
  private(set) var passedOver: [String] = []
  private(set) var problems: [SourceSummary.Problem] = []
  /// The paths of the Xcode projects, and of the `Info.plist` files.
  private(set) var projects: [String] = []
  private(set) var propertyLists: [String] = []
  /// The patterns of `exclude` that have matched nothing.
  private(set) var unusedExclusions: [Glob]

  private let configuration: Configuration
  private var seen: Set<FileSystem.Status.Identity> = []
  /// For each source, its index.
  private var sourceIndices: [FileSystem.Status.Identity: Int] = [:]
  private var isReadingContext = false
  /// Symbolic links are followed last, so that a file goes by its own name if it can.
  private var pendingLinks: [Item] = []

  /// - Parameter context: The folders whose other files are to be read too.
  package init(paths: [String], context: [String] = [], configuration: Configuration)
    throws(CheckError)
  {
    self.configuration = configuration
    // Only a search of the configuration's whole folder can show that a pattern matches nothing.
    let isWhole = (paths + context).contains(where: configuration.lies(in:))
    unusedExclusions = isWhole ? configuration.exclude : []
    try visit(paths)
    isReadingContext = true
    try visit(context)
  }

  private mutating func visit(_ paths: [String]) throws(CheckError) {
    for item in paths.map(item(at:)) {
      try Self.validate(item)
      if item.pathExtension == Self.projectExtension {
        try visitMembers(ofProject: item.path)
      } else {
        visit(item)
      }
    }
    while let link = pendingLinks.popLast() { visit(link) }
  }

  private func item(at path: String) -> Item {
    Item(
      path: path, pathExtension: FileSystem.url(of: path).pathExtension,
      components: configuration.components(of: path))
  }

  /// Visits the files of a project's targets, its headers and its local packages.
  private mutating func visitMembers(ofProject path: String) throws(CheckError) {
    let project: XcodeProject
    do {
      project = try BuildFactsReader.project(at: path)
    } catch {
      throw CheckError("cannot check '\(path)': \(error)")
    }
    projects.append(path)
    let workingDirectory = FileSystem.workingDirectory
    func item(_ member: AbsolutePath) -> Item {
      self.item(at: path.hasPrefix("/") ? member.text : member.relative(to: workingDirectory))
    }

    var items: [Item] = []
    // A file that an app shares with its tests is the app's.
    for target in project.targets.sorted(by: { !$0.isTest && $1.isTest }) {
      let files = target.files.sorted { $0.text < $1.text }.map(item).filter { $0.kind != nil }
      for var member in files + target.folders.map(item) {
        member.isInTestFolder = target.isTest
        member.targets = project.targets
        items.append(member)
      }
    }
    // A header or a package that is listed and is not there breaks no build.
    let others = project.otherPaths.sorted { $0.text < $1.text }.map(item)
    items += others.filter { (try? FileSystem.status(of: $0.path)) != nil }
    for member in items { visit(member) }
    propertyLists += project.propertyLists.map { item($0).path }
  }

  /// Refuses a path of the command line that cannot be checked.
  private static func validate(_ item: Item) throws(CheckError) {
    func refusal(_ reason: String) -> CheckError {
      CheckError("cannot check '\(item.path)': \(reason)")
    }
    let status: FileSystem.Status
    do {
      status = try FileSystem.status(of: item.path)
    } catch {
      throw refusal(error.description)
    }
    guard status.kind == .folder || item.kind != nil else {
      throw refusal("it is not Swift, Objective-C, a xib, a storyboard or a nib")
    }
    if item.pathExtension == "xcworkspace" {
      throw refusal("give its .xcodeproj, or the folder that holds the sources")
    }
  }

  private mutating func visit(_ item: Item) {
    if let components = item.components, isExcluded(components) { return }
    if item.kind != nil, let targets = item.targets {
      let path = AbsolutePath(item.path, from: FileSystem.workingDirectory)
      guard item.pathExtension == "h" || targets.contains(where: { $0.contains(path) }) else {
        return
      }
    }
    if item.path.hasSuffix("Info.plist") { return propertyLists.append(item.path) }
    do {
      try visit(item, status: FileSystem.status(of: item.path))
    } catch {
      // A broken link that is not named like a source hides nothing.
      if item.kind == nil, FileSystem.isLink(item.path) { return }
      problems.append(.unread(item.path, reason: error.description))
    }
  }

  private mutating func isExcluded(_ components: [String]) -> Bool {
    guard configuration.exclude.contains(where: { $0.covers(components) }) else { return false }
    unusedExclusions.removeAll { $0.covers(components) }
    return true
  }

  private mutating func visit(_ item: Item, status: FileSystem.Status) throws(SystemError) {
    guard status.kind == .folder || item.kind != nil else { return }
    guard seen.insert(status.identity).inserted else {
      // Only the way down from the project's top shows that a single file is among the tests.
      if isReadingContext, item.isInTestFolder, let index = sourceIndices[status.identity] {
        sources[index].isInTestFolder = true
      }
      return
    }
    // A compiled nib can be a folder.
    let isNibBundle = status.kind == .folder && item.kind == .nib
    if let kind = item.kind, status.kind == .file || isNibBundle {
      sourceIndices[status.identity] = sources.count
      sources.append(
        Source(
          path: item.path, kind: kind, size: status.size, isInTestFolder: item.isInTestFolder,
          isContext: isReadingContext))
    } else if status.kind == .folder, item.pathExtension == Self.projectExtension {
      projects.append(item.path)
    } else if status.kind == .folder {
      for name in try FileSystem.names(in: item.path) { visit(child(name, of: item), in: item) }
    } else {
      problems.append(.unread(item.path, reason: "it is not a regular file"))
    }
  }

  private func child(_ name: String, of folder: Item) -> Item {
    // The path keeps the user's spelling, which `URL` would not.
    let separator = folder.path.hasSuffix("/") ? "" : "/"
    let path = folder.path == "." ? name : folder.path + separator + name
    var child = Item(
      path: path, pathExtension: URL(filePath: "/" + name).pathExtension,
      components: folder.components.map { $0 + [name] },
      isInTestFolder: folder.isInTestFolder || name.hasSuffix("Tests"), targets: folder.targets)
    let looksForeign =
      Self.foreignFolders.contains(name) || Self.productExtensions.contains(child.pathExtension)
    if folder.isForeign || looksForeign {
      child.isForeign = child.components.map(configuration.includes) != true
    }
    return child
  }

  private mutating func visit(_ item: Item, in folder: Item) {
    if item.isForeign {
      guard item.kind == nil, (try? FileSystem.status(of: item.path))?.kind == .folder else {
        return
      }
      if !folder.isForeign { passedOver.append(item.path) }
      // It is worth entering only if a pattern may include something further in.
      if configuration.include.isEmpty { return }
    }
    if FileSystem.isLink(item.path) {
      pendingLinks.append(item)
    } else {
      visit(item)
    }
  }
}

extension SourceSummary.Problem {
  /// A file of which nothing could be read.
  static func unread(_ path: String, line: Int? = nil, reason: String) -> Self {
    Self(file: path, line: line, reason: reason, partlyRead: false)
  }
}
