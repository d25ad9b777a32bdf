import Foundation
import PackagePlugin

/// `swift package mortal …` runs `mortal …`. With no path, `check` reads the package.
@main
struct MortalPlugin: CommandPlugin {
  func performCommand(context: PluginContext, arguments: [String]) throws {
    let mortal = Process()
    mortal.executableURL = try context.tool(named: "MortalCLI").url
    mortal.arguments = arguments
    mortal.environment = ProcessInfo.processInfo.environment.merging([
      "MORTAL_PACKAGE": context.package.directoryURL.path,
      // A sandbox, where there is one, lets a plugin write only here.
      "XDG_CACHE_HOME": context.pluginWorkDirectoryURL.path,
    ]) { $1 }
    try mortal.run()
    mortal.waitUntilExit()
    if mortal.terminationStatus != 0 { throw Failure(status: mortal.terminationStatus) }
  }
}

private struct Failure: Error, CustomStringConvertible {
  let status: Int32

  var description: String { "mortal exited with status \(status)" }
}
