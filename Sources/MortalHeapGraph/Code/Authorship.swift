import MortalReport
import MortalSystem

/// Tells the user's code from that of dependencies.
///
/// It goes by the source path where the build has one, and otherwise by the module.
package struct Authorship {
  /// Names of modules and parts of paths, whose code the user has assigned by hand.
  package struct Overrides {
    var own: [String]
    var dependencies: [String]

    package init(own: [String] = [], dependencies: [String] = []) {
      self.own = own
      self.dependencies = dependencies
    }

    /// The names that none of some code has.
    func names(matchingNoneOf code: [(module: String, file: String?)]) -> [String] {
      (own + dependencies).filter { name in
        !code.contains { Self.matches(name, module: $0.module, file: $0.file) }
      }
    }

    fileprivate static func matches(_ name: String, module: String, file: String?) -> Bool {
      guard name.contains("/") else { return name == module }
      // A shell completes a folder as `./Sources/App`.
      return file.map { "/" + $0 }?.contains(name.hasPrefix("./") ? name.dropFirst() : name[...])
        == true
    }
  }

  /// Folders into which a package manager puts what it downloads.
  private static let downloadFolders = ["/registry/downloads/", "/Pods/", "/Carthage/Checkouts/"]
  /// `checkouts` is such a folder only inside a build folder, whose name has one of these.
  private static let buildFolderWords = ["build", "scratch", "sourcepackages"]
  /// What comes right after the root of a package in a path.
  private static let packageFolders = ["/Sources/", "/Tests/", "/.build/"]

  /// How the modules of widely used packages begin. A program may depend on those by a local path.
  private static let wellKnownPrefixes = [
    "NIO", "_NIO", "Hummingbird", "Vapor", "Fluent", "AsyncHTTPClient", "GRPC", "PostgresNIO",
    "ServiceLifecycle", "AsyncAlgorithms", "DequeModule", "OrderedCollections", "HeapModule",
    "ArgumentParser", "SwiftProtobuf", "RxSwift", "OpenCombine", "Atomics", "SystemPackage",
  ]

  private let overrides: Overrides
  private let programName: String
  /// The package that the program was built in, if it still lies there.
  private let home: Substring?

  init(of program: ProgramSummary, overrides: Overrides) {
    programName = program.name
    self.overrides = overrides
    home = Self.package(containing: program.path)
  }

  func isDependency(module: String, file: String?) -> Bool {
    func matches(_ name: String) -> Bool { Overrides.matches(name, module: module, file: file) }
    if overrides.own.contains(where: matches) { return false }
    if overrides.dependencies.contains(where: matches) { return true }
    if let file, Self.isDownloaded(file) { return true }
    guard Self.wellKnownPrefixes.contains(where: module.hasPrefix), !isProgramItself(module) else {
      return false
    }
    // Such a package is the user's when the program is its own test or tool.
    return home == nil || file.flatMap(Self.package(containing:)) != home
  }

  /// An executable is named after its module, which may well be `NIOChat` or `VaporApp`.
  private func isProgramItself(_ module: String) -> Bool { module == programName }

  private static func isDownloaded(_ file: String) -> Bool {
    if downloadFolders.contains(where: file.contains) { return true }
    let folders = file.split(separator: "/")
    return zip(folders, folders.dropFirst()).contains { outer, inner in
      inner == "checkouts" && buildFolderWords.contains(where: outer.lowercased().contains)
    }
  }

  private static func package(containing path: String) -> Substring? {
    packageFolders.compactMap { path.firstRange(of: $0)?.lowerBound }.min().map { path[..<$0] }
  }
}
