import MortalSystem

/// A file to check.
package struct Source: Sendable {
  package enum Kind: Sendable {
    case swift, objectiveC, nib

    init?(path: String) {
      switch path.pathExtension {
      case "swift": self = .swift
      case "h", "m", "mm": self = .objectiveC
      case "xib", "storyboard", "nib": self = .nib
      default: return nil
      }
    }
  }

  /// As the user would write it: it begins with a path that they gave.
  package let path: String
  package let kind: Kind
  package let size: Int
  /// Whether it lies in a folder of tests, below the path that was given.
  let isInTestFolder: Bool
}

/// Lists the files under some paths, each once, less those that are not the project's own.
package struct SourceFinder {
  private static let foreignFolders = Set(
    """
    Pods Carthage SourcePackages node_modules DerivedData build Build Vendor vendor Vendors
    ThirdParty third_party third-party
    """.words)
  private static let productExtensions = Set(
    "app appex framework xcframework xcarchive dSYM".words.map { $0[...] })

  package private(set) var sources: [Source] = []
  /// The build products and vendored code that were passed over.
  private(set) var passedOver: [String] = []
  private(set) var problems: [FileProblem] = []

  private let configuration: Configuration
  private var seen: Set<FileSystem.Entry.Identity> = []
  /// Links are followed last, so that a file goes by its own name if it can.
  private var links: [Place] = []

  private struct Place {
    let path: String
    /// Its components from the configuration's folder, if it lies in that.
    let relative: [Substring]?
    var isInTestFolder = false
    /// Whether it lies in vendored code or a build product, and is not included.
    var isForeign = false
  }

  package init(paths: [String], configuration: Configuration) throws(CheckError) {
    self.configuration = configuration
    for path in paths {
      let entry: FileSystem.Entry
      do { entry = try FileSystem.entry(at: path) } catch {
        throw CheckError("cannot check '\(path)': \(error)")
      }
      guard entry.isFolder || Source.Kind(path: path) != nil else {
        throw CheckError(
          "cannot check '\(path)': it is not Swift, Objective-C, a xib, a storyboard or a nib")
      }
      guard path.pathExtension != "xcodeproj", path.pathExtension != "xcworkspace" else {
        throw CheckError("cannot check '\(path)': give the folder that holds the sources")
      }
      visit(Place(path: path, relative: configuration.components(of: path)))
    }
    while let link = links.popLast() { visit(link) }
  }

  private mutating func visit(_ place: Place) {
    let kind = Source.Kind(path: place.path)
    if let relative = place.relative, configuration.excludes(relative) { return }
    do {
      let entry = try FileSystem.entry(at: place.path)
      guard entry.isFolder || kind != nil, seen.insert(entry.identity).inserted else { return }
      if let kind, entry.isFile || kind == .nib && entry.isFolder {
        sources.append(
          Source(
            path: place.path, kind: kind, size: entry.size, isInTestFolder: place.isInTestFolder))
      } else if entry.isFolder {
        for name in try FileSystem.names(in: place.path) { visit(name, in: place) }
      } else {
        problems.append(FileProblem(path: place.path, reason: "it is not a regular file"))
      }
    } catch {
      // A broken link that is not named like a source hides nothing.
      guard kind != nil || !FileSystem.isLink(place.path) else { return }
      problems.append(FileProblem(path: place.path, reason: "\(error)"))
    }
  }

  private mutating func visit(_ name: String, in folder: Place) {
    let path = folder.path == "." ? name : folder.path + (folder.path.last == "/" ? "" : "/") + name
    var place = Place(
      path: path, relative: folder.relative.map { $0 + [name[...]] },
      isInTestFolder: folder.isInTestFolder || name.hasSuffix("Tests"))
    let looksForeign =
      Self.foreignFolders.contains(name) || Self.productExtensions.contains(name.pathExtension)
    place.isForeign =
      (folder.isForeign || looksForeign) && place.relative.map(configuration.includes) != true
    if place.isForeign {
      guard (try? FileSystem.entry(at: path))?.isFolder == true, Source.Kind(path: name) == nil
      else { return }
      if !folder.isForeign { passedOver.append(path) }
      // Only a pattern that names something further in makes it worth entering.
      if configuration.include.isEmpty { return }
    }
    if FileSystem.isLink(path) { links.append(place) } else { visit(place) }
  }
}

/// A file that could not be read, or not all of it.
struct FileProblem: Sendable {
  let path: String
  var line: Int?
  let reason: String
  var isPartlyRead = false
}
