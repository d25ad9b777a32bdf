import MortalCheck
import MortalHeapCLI
import MortalReport

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// `mortal check`: finds lifetime faults in sources and nibs, with no build.
enum CheckCommand {
  static let command = Command(syntax, action: check)

  private static let environment = ProcessInfo.processInfo.environment

  private static let configuration = Option(
    name: "config", value: .text(placeholder: "file"),
    help: "Read this instead of the nearest \(Configuration.fileName).")
  private static let cache = Option(
    name: "cache", value: .text(placeholder: "dir"),
    help: "Keep what was parsed here instead of in ~/.cache/mortal.")
  private static let noCache = Option(name: "no-cache", help: "Neither read nor write a cache.")

  private static let syntax = Syntax(
    name: "mortal check", overview: "Find lifetime faults in sources and nibs, with no build.",
    operands: "<path> ...",
    options: ReportOptions.options(writingTo: .standardOutput)
      + [configuration, cache, noCache],
    discussion: """
      A path is a folder, a Swift or Objective-C file, a xib, a storyboard or a
      nib. Give the whole project at once, since ownership is followed across files.

      EXAMPLE:
        mortal check .
      """)

  private static func check(_ arguments: Arguments) throws -> ExitStatus {
    // The plugin names the package that it was called for.
    let paths =
      arguments.operands.isEmpty
      ? [environment["MORTAL_PACKAGE"]].compactMap(\.self) : Array(arguments.operands)
    guard let first = paths.first else {
      throw UsageError(message: "missing a path to check, such as '.'.", syntax: syntax)
    }
    if arguments.contains(cache), arguments.contains(noCache) {
      throw UsageError(message: "give either '--cache' or '--no-cache'.", syntax: syntax)
    }
    let options = try ReportOptions(arguments, writingTo: .standardOutput)
    let file = arguments[configuration] ?? Configuration.find(from: first)
    let checker = Checker(
      configuration: try file.map(Configuration.init) ?? Configuration(),
      cacheFolder: arguments.contains(noCache) ? nil : arguments[cache] ?? defaultCacheFolder)

    Console.show(progress: "Checking")
    let result = Result { try checker.check(paths) }
    Console.show(progress: nil)
    let outcome = try result.get()

    // Paths stay as they were given: Xcode needs absolute ones, and a code host relative ones.
    var report = Report()
    report.sources = outcome.summary
    report.add(outcome.findings)
    for note in outcome.notes { report.note(note) }
    try options.write(report)
    return options.status(of: report)
  }

  private static var defaultCacheFolder: String? {
    let roots = [environment["XDG_CACHE_HOME"], environment["HOME"].map { $0 + "/.cache" }]
    return roots.compactMap(\.self).first { $0.hasPrefix("/") }.map { $0 + "/mortal" }
  }
}
