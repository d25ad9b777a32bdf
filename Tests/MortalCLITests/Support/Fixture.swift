import Foundation
import Synchronization
import TestSupport
import Testing

/// Compiles the programs that tests run mortal on, each once.
enum Fixture {
  private static let built = Mutex<[[String]: String]>([:])

  static func scenarios() throws -> String { try swift("Tests/Fixtures/Programs", ["-g"]) }

  /// Builds a Swift file, or a folder of them, as a module named `App`.
  static func swift(_ path: String, _ flags: [String]) throws -> String {
    let location = Workspace.package.appending(path: path).standardized
    let files = try? FileManager.default.contentsOfDirectory(
      at: location, includingPropertiesForKeys: nil)
    let sources = (path.hasSuffix(".swift") ? [location] : files ?? []).map(\.path).sorted()
    return try build(
      ["swiftc", "-parse-as-library", "-wmo", "-module-name", "App"] + flags + sources)
  }

  static func c(_ name: String, _ flags: [String] = []) throws -> String {
    try build(
      ["clang", Workspace.package.appending(path: "Tests/Fixtures/C/\(name).c").path] + flags)
  }

  private static func build(_ command: [String]) throws -> String {
    try built.withLock { built in
      if let known = built[command] { return known }
      let folder = Workspace.newFolder()
      let program = folder.appending(path: "App").path
      let result = try Child.run(command + ["-o", program], directory: folder)
      try #require(result.status == 0, "\(result.errors)")
      built[command] = program
      return program
    }
  }
}
