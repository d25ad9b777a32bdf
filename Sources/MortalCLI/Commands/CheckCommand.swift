import MortalCheck
import MortalHeapCLI
import MortalReport
import MortalSystem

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
    help: "Read settings from this file, not the nearest \(Configuration.fileName).")
  private static let cache = Option(
    name: "cache", value: .text(placeholder: "dir"),
    help: "Cache parsed files in this folder, not in ~/.cache/mortal.")
  private static let noCache = Option(name: "no-cache", help: "Neither read nor write a cache.")
  private static let since = Option(
    name: "since", value: .text(placeholder: "ref"),
    help: "Report only findings that are new since this Git commit.")
  private static let includeTests = Option(
    name: "include-tests", help: "Also report findings in test code.")
  private static let fix = Option(
    name: "fix", help: "Apply the safe fixes, and report the remaining findings.")
  private static let dryRun = Option(
    name: "dry-run", help: "With --fix, print a diff and change no file.")

  private static let syntax = Syntax(
    name: "mortal check", overview: "Find retain cycles and broken outlets, with no build.",
    operands: "<path> ...",
    options: ReportOptions.options(writingTo: .standardOutput)
      + [fix, dryRun, since, includeTests, configuration, cache, noCache],
    discussion: """
      Reports retain cycles, timers and observers that keep their owner alive, and
      broken outlets and actions. A path can be a folder, an Xcode project, a Swift
      or Objective-C file, a xib, a storyboard or a nib. A cycle can span several
      files, so the rest of a single file's project is read too.

      EXAMPLE:
        mortal check .
      """)

  private static func check(_ arguments: Arguments) throws -> ExitStatus {
    // The plugin names the package that it was called for.
    let defaultPath = environment["MORTAL_PACKAGE"] ?? (arguments.contains(since) ? "." : nil)
    let paths =
      arguments.operands.isEmpty ? [defaultPath].compactMap(\.self) : Array(arguments.operands)
    guard let first = paths.first else {
      throw UsageError(message: "missing a path to check, such as '.'.", syntax: syntax)
    }
    if arguments.contains(cache), arguments.contains(noCache) {
      throw UsageError(message: "give either '--cache' or '--no-cache'.", syntax: syntax)
    }
    if arguments.contains(dryRun), !arguments.contains(fix) {
      throw UsageError(message: "'--dry-run' goes with '--fix'.", syntax: syntax)
    }
    if arguments.contains(since), ReportOptions.writesBaseline(given: arguments) {
      throw UsageError(
        message: "give either '--since' or '--write-baseline', since a baseline lists the old "
          + "findings too.", syntax: syntax)
    }
    let options = try ReportOptions(arguments, writingTo: .standardOutput)
    let file = arguments[configuration] ?? Configuration.find(from: first)
    var checker = Checker(
      configuration: try file.map(Configuration.init) ?? Configuration(),
      cacheFolder: arguments.contains(noCache) ? nil : arguments[cache] ?? CacheFolder.path)
    checker.revision = arguments[since]
    checker.includesTests = arguments.contains(includeTests)
    checker.plansEdits = options.carriesEdits || arguments.contains(fix)

    if arguments.contains(dryRun) { return try showFixes(by: checker, in: paths, options: options) }
    let report =
      arguments.contains(fix)
      ? try makeFixes(by: checker, in: paths)
      : report(of: try withProgress { try checker.check(paths) })
    try options.write(report)
    return options.status(of: report)
  }

  /// Prints the diff in the place of the report, unless that goes to a file.
  private static func showFixes(by checker: Checker, in paths: [String], options: ReportOptions)
    throws -> ExitStatus
  {
    let plan = try withProgress { try checker.planFixes(paths) }
    let diff = plan.changes.flatMap(\.diff)
    // A patch needs every byte, but a terminal must not be commanded by the source.
    try File.standardOutput.write(File.standardOutput.isTerminal ? plainText(of: diff) : diff)

    let report = report(of: plan.outcome)
    if options.writesToFile { try options.write(report) }
    let verdict = "\(report.verdict); would fix \(tally(plan.changes))"
    let lines = report.gaps.map(\.explanation) + plan.outcome.obstacleNotes + [verdict]
    for line in lines { Console.write("mortal: \(line.asPlainText)\n") }
    return options.status(of: report)
  }

  private static func plainText(of diff: [UInt8]) -> [UInt8] {
    let lines = String(decoding: diff, as: UTF8.self).split { $0 == "\n" || $0 == "\r\n" }
    return lines.flatMap { line in
      let columns = line.split(separator: "\t", omittingEmptySubsequences: false)
      return (columns.map { String($0).asPlainText }.joined(separator: "\t") + "\n").utf8
    }
  }

  /// Writes the fixes, and reports what a check of the files on disk finds after that.
  private static func makeFixes(by checker: Checker, in paths: [String]) throws -> Report {
    let plan = try withProgress { try checker.planFixes(paths) }
    var written: [FileChange] = []
    var errors: [String] = []
    for change in plan.changes {
      do {
        try change.write()
        written.append(change)
      } catch {
        errors.append(error.description)
      }
    }
    let outcome =
      plan.changes.isEmpty ? plan.outcome : try withProgress { try checker.check(paths) }
    var report = report(of: outcome)
    report.errors = errors
    for note in outcome.obstacleNotes { report.note(note) }
    let remark =
      report.findings.isEmpty ? "" : ". The findings above need a decision or an edit by hand"
    report.note("fixed \(tally(written))" + remark)
    return report
  }

  /// As in `3 findings in 2 files`.
  private static func tally(_ changes: [FileChange]) -> String {
    guard !changes.isEmpty else { return "nothing" }
    let findingCount = changes.reduce(0) { $0 + $1.findingCount }
    return "\(findingCount.counting("finding")) in \(changes.count.counting("file"))"
  }

  private static func withProgress<Result>(_ work: () throws -> Result) rethrows -> Result {
    Console.show(progress: "Checking")
    defer { Console.show(progress: nil) }
    return try work()
  }

  /// Paths stay as they were given: Xcode needs absolute ones, and a code host relative ones.
  private static func report(of outcome: Checker.Outcome) -> Report {
    var report = Report()
    report.sources = outcome.summary
    report.add(outcome.findings)
    for gap in outcome.gaps { report.add(gap) }
    for note in outcome.notes { report.note(note) }
    return report
  }
}
