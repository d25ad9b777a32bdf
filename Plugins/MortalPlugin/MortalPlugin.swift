import Foundation
import PackagePlugin

/// `swift package mortal …` runs `mortal …`. With no path, `check` reads the package.
@main
struct MortalPlugin: CommandPlugin {
  func performCommand(context: PluginContext, arguments: [String]) throws {
    let mortal = Process()
    mortal.executableURL = try buildMortal()
    mortal.arguments = arguments
    mortal.environment = ProcessInfo.processInfo.environment.merging([
      "MORTAL_PACKAGE": context.package.directoryURL.path,
      // A sandbox, where there is one, lets a plugin write only here.
      "XDG_CACHE_HOME": context.pluginWorkDirectoryURL.path,
    ]) { $1 }
    try mortal.run()
    mortal.waitUntilExit()
    if mortal.terminationStatus != 0 {
      throw Failure(description: "mortal exited with status \(mortal.terminationStatus)")
    }
  }

  /// If the plugin depended on the executable instead, SwiftPM would compile all its modules a
  /// second time, as a tool. `swift test` in Mortal's own package would pay for that too.
  private func buildMortal() throws -> URL {
    let build = try packageManager.build(
      .product("mortal"), parameters: .init(configuration: .inherit))
    guard build.succeeded, let executable = build.builtArtifacts.first else {
      throw Failure(description: "mortal could not be built:\n\(build.logText)")
    }
    return executable.url
  }
}

private struct Failure: Error, CustomStringConvertible {
  let description: String
}
