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
  let isInTestFolder: Bool
}

/// Lists the files under some paths, each once. It leaves out those that are not the project's own.
package struct SourceFinder {
  private static let foreignFolders = Set(
    """
    Pods Carthage SourcePackages node_modules DerivedData build Build Vendor vendor Vendors
    ThirdParty third_party third-party
    """.words)
  private static let productExtensions = Set("app appex framework xcframework xcarchive dSYM".words)
  private static let xcodeExtensions: Set = ["xcodeproj", "xcworkspace"]

  /// A file or a folder that is still to be visited.
  private struct Item {
    let path: String
    let pathExtension: String
    /// Its components as the configuration's patterns see them.
    let components: [String]?
    var isInTestFolder = false
    /// Whether it lies in vendored code or a build product, and is not included.
    var isForeign = false

    var kind: Source.Kind? { Source.Kind(pathExtension: pathExtension) }
  }

  package private(set) var sources: [Source] = []
  /// The folders of build products and vendored code that were passed over.
  private(set) var passedOver: [String] = []
  private(set) var problems: [SourceSummary.Problem] = []

  private let configuration: Configuration
  private var seen: Set<FileSystem.Status.Identity> = []
  /// Symbolic links are followed last, so that a file goes by its own name if it can.
  private var pendingLinks: [Item] = []

  package init(paths: [String], configuration: Configuration) throws(CheckError) {
    self.configuration = configuration
    for path in paths {
      let item = Item(
        path: path, pathExtension: FileSystem.url(of: path).pathExtension,
        components: configuration.components(of: path))
      try Self.validate(item)
      visit(item)
    }
    while let link = pendingLinks.popLast() { visit(link) }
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
    if xcodeExtensions.contains(item.pathExtension) {
      throw refusal("give the folder that holds the sources")
    }
  }

  private mutating func visit(_ item: Item) {
    if let components = item.components, configuration.excludes(components) { return }
    do {
      try visit(item, status: FileSystem.status(of: item.path))
    } catch {
      // A broken link that is not named like a source hides nothing.
      if item.kind == nil, FileSystem.isLink(item.path) { return }
      problems.append(.unread(item.path, reason: error.description))
    }
  }

  private mutating func visit(_ item: Item, status: FileSystem.Status) throws(SystemError) {
    guard status.kind == .folder || item.kind != nil, seen.insert(status.identity).inserted else {
      return
    }
    // A compiled nib can be a folder.
    let isNibBundle = status.kind == .folder && item.kind == .nib
    if let kind = item.kind, status.kind == .file || isNibBundle {
      sources.append(
        Source(path: item.path, kind: kind, size: status.size, isInTestFolder: item.isInTestFolder))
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
      isInTestFolder: folder.isInTestFolder || name.hasSuffix("Tests"))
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
