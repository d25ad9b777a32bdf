import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Whether an executable is the user's, or one of the toolchain's own.
enum ProgramRole {
  case user
  /// The compiler's driver or the package manager. What they start is part of a build, or a test.
  case builder
  /// A part of the toolchain that does a step of the work, such as the compiler or the linker.
  case buildStep
  /// A part of the toolchain that people run for its own sake, such as `swift-format`.
  case utility

  private static let builders: Set = [
    "swift", "swiftc", "swift-driver", "swift-package", "swift-build", "swift-run", "swift-test",
  ]
  private static let buildSteps: Set = [
    "swift-frontend", "swift-help", "swift-plugin-server", "swift-backtrace",
    "swift-backtrace-static",
  ]
  private static let utilities: Set = [
    "swift-format", "sourcekit-lsp", "docc", "plutil", "wasmkit", "swift-build-sdk-interfaces",
  ]

  init(executable path: String, startedBy parent: ProgramRole) {
    let executable = URL(filePath: path)
    let name = executable.lastPathComponent
    let folder = executable.deletingLastPathComponent().path
    // A user's own build of a tool is the user's: only one inside a toolchain counts.
    var isInToolchain: Bool {
      [folder, folder + "/../../../bin"].contains {
        FileManager.default.isExecutableFile(atPath: $0 + "/swift-frontend")
      }
    }
    if Self.builders.contains(name), isInToolchain {
      self = .builder
    } else if name.hasSuffix(".xctest") || name.hasSuffix("-test-runner") {
      self = .user
    } else if parent == .builder || parent == .buildStep {
      self = .buildStep
    } else if Self.buildSteps.contains(name), isInToolchain {
      self = .buildStep
    } else if name == "swiftly" || Self.utilities.contains(name) && isInToolchain {
      self = .utility
    } else {
      self = .user
    }
  }
}
