import MortalLinux
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Finds `libmortal-agent.so`, or builds it.
///
/// The archive has the library. SwiftPM builds none along with an executable, so mortal carries the
/// agent's source, and has the toolchain's C compiler build that once.
package enum AgentLibrary {
  package struct Unavailable: Error, CustomStringConvertible {
    let cause: String

    package var description: String {
      "cannot build the agent that records stacks: \(cause). Mortal's release archive includes a prebuilt agent"
    }
  }

  private static let name = "libmortal-agent.so"
  private static let options = ["-O2", "-shared", "-fPIC", "-DMORTAL_PRELOAD"]
  private static let sources = [
    ("agent.h", PackageResources.agent_h), ("layout.h", PackageResources.layout_h),
    ("frame_rules.c", PackageResources.frame_rules_c), ("hooks.c", PackageResources.hooks_c),
    ("look.c", PackageResources.look_c), ("start.c", PackageResources.start_c),
    ("tables.c", PackageResources.tables_c), ("tests.c", PackageResources.tests_c),
    ("walk.c", PackageResources.walk_c),
  ]

  /// - Parameter cache: The folder in which to keep a library that has to be built.
  package static func path(cachedIn cache: String?) throws(Unavailable) -> String {
    let executable = URL(filePath: "/proc/self/exe").resolvingSymlinksInPath()
    let packaged = executable.appending(path: "../../lib/mortal/" + name).standardized.path
    if FileManager.default.fileExists(atPath: packaged) { return packaged }

    guard let cache else { throw Unavailable(cause: "neither XDG_CACHE_HOME nor HOME is set") }
    var hash = FNV1a()
    for (_, text) in sources { hash.combine(bytes: text) }
    let folder = "\(cache)/agent-\(String(hash.value, radix: 16))"
    if !FileManager.default.fileExists(atPath: folder + "/" + name) { try build(in: folder) }
    return folder + "/" + name
  }

  /// Another mortal may be doing the same, so the library appears whole or not at all.
  private static func build(in folder: String) throws(Unavailable) {
    guard let compiler = Subprocess.findInToolchain("clang") ?? Subprocess.find("cc") else {
      throw Unavailable(cause: "there is no C compiler beside swift or in PATH")
    }
    let draft = "\(folder)/\(UUID().uuidString)/"
    defer { try? FileManager.default.removeItem(atPath: draft) }
    do {
      try FileManager.default.createDirectory(atPath: draft, withIntermediateDirectories: true)
      for (file, text) in sources { try Data(text).write(to: URL(filePath: draft + file)) }
    } catch {
      throw Unavailable(
        cause: "'\(folder)' cannot be written. Set XDG_CACHE_HOME to a folder that can")
    }
    let files = sources.map { draft + $0.0 }.filter { $0.hasSuffix(".c") }
    let command = [compiler] + options + files + ["-o", draft + name]
    guard Subprocess.output(of: command, environment: ProcessInfo.processInfo.environment) != nil,
      rename(draft + name, folder + "/" + name) == 0
    else { throw Unavailable(cause: "\(compiler) failed") }
  }
}
