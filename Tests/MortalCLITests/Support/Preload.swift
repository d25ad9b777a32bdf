import Foundation
import TestSupport

/// Other allocators, as Debian installs them.
enum Preload {
  static let jemalloc = "/usr/lib/x86_64-linux-gnu/libjemalloc.so.2"
  static let mimalloc = "/usr/lib/x86_64-linux-gnu/libmimalloc.so.2"

  /// What to put before a command that must not inherit the agent, which the tests may have.
  static let nothing = ["env", "-u", "LD_PRELOAD"]

  /// Whether a test that needs a library should run. In CI it must, and fails without the library.
  static func isAtHand(_ library: String) -> Bool {
    Workspace.isCI || FileManager.default.fileExists(atPath: library)
  }

  /// What to put before a command to run it with a library.
  static func command(_ library: String) -> [String] { ["env", "LD_PRELOAD=\(library)"] }
}
