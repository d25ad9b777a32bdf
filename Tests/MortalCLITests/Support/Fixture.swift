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
    let location = URL(
      filePath: path, relativeTo: Workspace.package.appending(path: "", directoryHint: .isDirectory)
    ).absoluteURL.standardized
    let files = try? FileManager.default.contentsOfDirectory(
      at: location, includingPropertiesForKeys: nil)
    let sources = (path.hasSuffix(".swift") ? [location] : files ?? []).map(\.path).sorted()
    return try build(
      ["swiftc", "-parse-as-library", "-wmo", "-module-name", "App"] + flags + sources)
  }

  /// Builds a folder of Swift files as the Dockerfiles of Vapor and Hummingbird do, less jemalloc.
  ///
  /// SwiftPM, unlike `swiftc`, has the linker drop what only debuggers use of a static runtime.
  static func shipped(_ path: String, isStripped: Bool = false) throws -> String {
    let script = #"""
      mkdir Sources && cp -rL "$0" Sources/App
      echo '// swift-tools-version: 6.0
        import PackageDescription
        let package = Package(name: "App", targets: [.executableTarget(name: "App")],
          swiftLanguageModes: [.v5])' >Package.swift
      swift build -c release --static-swift-stdlib
      cp .build/release/App "$2"
      """#
    let sources = Workspace.package.appending(path: path).path
    let program = try build(["sh", "-ec", script, sources])
    return isStripped ? try build(["strip", program]) : program
  }

  /// Builds a program of the package in `Examples` as SwiftPM would, but links it with the objects
  /// that the tests were linked from, which saves building the libraries again.
  static func example(_ name: String) throws -> String {
    let libraries = [
      "Mortal", "MortalArchive", "MortalGraph", "MortalNib", "MortalSystem", "MortalXML",
    ]
    let products = Workspace.products.path
    let objects = try BuiltLibraries.objects(of: libraries)
    let sources = try Manual.files(in: ["Examples/\(name)"], endingIn: ".swift").sorted()
      .map { Workspace.package.appending(path: $0).path }
    let hasMainFile = sources.contains { $0.hasSuffix("/main.swift") }
    let options = [
      "-g", "-swift-version", "6", "-module-name", name, "-I", "\(products)/Modules",
      "-load-plugin-executable", "\(products)/MortalMacros-tool#MortalMacros",
      "-module-cache-path", "\(products)/ModuleCache", "-Xlinker", "--gc-sections",
    ]
    let mode = hasMainFile ? [] : ["-parse-as-library"]
    return try build(["swiftc"] + options + mode + sources + objects, named: name)
  }

  static func c(_ name: String, _ flags: [String] = []) throws -> String {
    try build(
      ["clang", Workspace.package.appending(path: "Tests/Fixtures/C/\(name).c").path] + flags)
  }

  /// The library to preload: that of the archive under test, or else one built here.
  static func agent() throws -> String {
    let packaged = URL(filePath: Workspace.mortal).appending(
      path: "../../lib/mortal/libmortal-agent.so"
    ).standardized.path
    if FileManager.default.fileExists(atPath: packaged) { return packaged }
    let sources = try Manual.files(in: ["Sources/CMortalAgent"], endingIn: ".c").sorted()
    let paths = sources.map { Workspace.package.appending(path: $0).path }
    return try build(
      ["clang", "-O2", "-shared", "-fPIC", "-DMORTAL_PRELOAD"] + paths, named: "libmortal-agent.so")
  }

  /// The options with which `swiftc` links the product `MortalAgent`, as it was built for the
  /// tests.
  static func linkingAgent() throws -> [String] {
    let products = Workspace.products.path
    let objects = try ["CMortalAgent.build", "MortalAgent.build"].flatMap { folder in
      try FileManager.default.contentsOfDirectory(atPath: "\(products)/\(folder)").filter {
        $0.hasSuffix(".o")
      }
      .sorted().map { "\(products)/\(folder)/\($0)" }
    }
    return ["-I", "\(products)/Modules", "-I", "\(products)/CMortalAgent.build"] + objects
  }

  /// Runs a command in a new folder, with `-o` and the path to write.
  private static func build(_ command: [String], named name: String = "App") throws -> String {
    try built.withLock { built in
      if let known = built[command] { return known }
      let folder = Workspace.newFolder()
      let program = folder.appending(path: name).path
      let result = try Child.run(command + ["-o", program], directory: folder)
      try #require(result.status == 0, "\(result.errors)")
      built[command] = program
      return program
    }
  }
}
