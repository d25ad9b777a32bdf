import Foundation

/// Where the tests find things, and where they may write.
package enum Workspace {
  /// The package in `.ci/libraries` compiles this file through a link.
  package static let package = URL(filePath: #filePath).resolvingSymlinksInPath()
    .appending(path: "../../..").standardized
  package static let products = URL(filePath: "/proc/self/exe").resolvingSymlinksInPath()
    .deletingLastPathComponent()
  /// CI names the packaged executable, so that what is shipped is what is tested.
  package static let mortal =
    ProcessInfo.processInfo.environment["MORTAL_UNDER_TEST"]
    ?? products.appending(path: "mortal").path
  package static let isPackaged = ProcessInfo.processInfo.environment["MORTAL_UNDER_TEST"] != nil

  /// Programs with known answers that are kept beside the repository, if they are there.
  package static let sharedCases = package.appending(path: "../shared/cases").standardized
  /// Whether to run the tests that need ``sharedCases``. In CI they run, and fail without them.
  package static var hasSharedCases: Bool { isCI || exists(sharedCases) }
  /// Real files from public repositories, kept beside those programs.
  package static let sharedData = sharedCases.appending(path: "../data").standardized
  /// Whether to run the tests that need ``sharedData``. In CI they run, and fail without it.
  package static var hasSharedData: Bool { isCI || exists(sharedData) }
  package static var isCI: Bool { ProcessInfo.processInfo.environment["CI"] != nil }

  private static func exists(_ url: URL) -> Bool {
    FileManager.default.fileExists(atPath: url.path)
  }

  /// Each run has a folder of its own, since two may go on at once. It removes those of the runs
  /// that have ended, so the last run's files can be looked at.
  private static let scratch = {
    let folder = products.appending(path: "test-scratch")
    let earlier = (try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []
    for name in earlier where !exists(URL(filePath: "/proc/\(name)")) {
      try? FileManager.default.removeItem(at: folder.appending(path: name))
    }
    return folder.appending(path: "\(ProcessInfo.processInfo.processIdentifier)")
  }()

  package static func newFolder() -> URL {
    let folder = scratch.appending(path: UUID().uuidString)
    try? FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    return folder
  }

  package static func text(of path: String) throws -> String {
    try String(contentsOf: package.appending(path: path), encoding: .utf8)
  }

  /// The number of the first line of a file in the package that contains `text`.
  package static func line(containing text: String, in path: String) throws -> Int? {
    try Self.text(of: path).split(separator: "\n", omittingEmptySubsequences: false)
      .firstIndex { $0.contains(text) }.map { $0 + 1 }
  }
}
