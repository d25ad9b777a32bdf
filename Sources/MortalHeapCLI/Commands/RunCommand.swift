import MortalHeap
import MortalHeapGraph
import MortalHeapReader
import MortalLinux
import MortalReport
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// `mortal run`: reports on each Swift program that a command starts, as it ends.
package enum RunCommand {
  private static let includeTools = Option(
    name: "include-tools",
    help: "Also look at the toolchain's own programs, and at what a build runs.")

  private static let snapshot = Option(
    name: "snapshot", value: .text(placeholder: "file"),
    help: "Also save a snapshot of the heap. Later programs go to <file>.2, <file>.3 and so on.")

  package static let command = Command(syntax, action: run)

  private static let syntax = Syntax(
    name: "mortal run",
    overview: "Run a command, and report the leaks in each Swift program that it starts.",
    operands: "-- <command> ...",
    options: ReportOptions.heapOptions(writingTo: .standardError) + AuthorOptions.all + [
      snapshot, includeTools,
    ],
    passesWordsOn: true,
    discussion: """
      EXAMPLES:
        mortal run -- .build/debug/App --port 8080
        mortal run -- swift run App
        mortal run --format json -o leaks.json -- swift test

      EXIT STATUS:
        0  nothing at or above --fail-on
        1  findings
        2  wrong usage, bad input, or the report is incomplete
        3  the command itself failed; the report is still written
      """)

  private static func run(_ arguments: Arguments) throws -> ExitStatus {
    guard let name = arguments.operands.first else {
      throw UsageError(
        message: "missing the command to run, as in 'mortal run -- ./App'.", syntax: syntax)
    }
    let options = try ReportOptions(arguments, writingTo: .standardError)
    try Destination.refuseToReplace(arguments.operands, with: arguments[snapshot], option: snapshot)
    if let path = arguments[snapshot] { try options.refuseToShare(path, with: snapshot) }
    // This fails now, and not after the run, if the snapshot cannot be written.
    _ = try arguments[snapshot].map(HeapSource.destination)
    let overrides = try AuthorOptions.overrides(in: arguments)
    var report = Report(directory: FileManager.default.currentDirectoryPath)
    let outcome = try Tracer.run(
      arguments.operands.indices.map(CommandLine.bytes(ofArgument:)),
      includingTools: arguments.contains(includeTools)
    ) { capture in
      add(
        capture, to: &report, options: options,
        overrides: overrides, savingTo: arguments[snapshot])
    }
    ClosedPipe.endsQuietly()

    // A terminal has just echoed ^C.
    if outcome.wasInterrupted, File.standardError.isTerminal { Console.write("\n") }
    let unfinished = outcome.stillRunning.map {
      "\(URL(filePath: $0).lastPathComponent) was still running when the command ended, so it was not looked at. "
        + "Have the command end it and wait for it"
    }
    guard !report.programs.isEmpty else {
      let reasons = report.errors + unfinished
      for reason in reasons.isEmpty ? [noProgram(in: name, outcome)] : reasons {
        Console.write(error: reason)
      }
      return .couldNotLook
    }
    for explanation in unfinished { report.add(Gap(explanation, hidesMemory: false)) }
    let succeeded = outcome.ending == .exited(0)
    if !succeeded { report.note("the command \(outcome.ending)") }
    do {
      try options.write(report, afterFailure: outcome.isFailure)
    } catch  where !succeeded {
      Console.write(error: "\(error)")
    }
    return succeeded ? options.status(of: report) : .commandFailed
  }

  private static func add(
    _ capture: Tracer.Capture, to report: inout Report, options: ReportOptions,
    overrides: Authorship.Overrides, savingTo path: String?
  ) {
    do {
      var snapshot = try HeapSnapshot(of: capture.result.get(), budget: .findingLeaks)
      snapshot.overrides = overrides
      var analysis = HeapAnalysis(leaksIn: snapshot, withAddresses: options.wantsAddresses)
      if let inherited = capture.inherited, !analysis.findings.isEmpty {
        var atBirth = try HeapSnapshot(of: inherited, budget: .findingLeaks)
        atBirth.overrides = overrides
        analysis.subtract(HeapAnalysis(leaksIn: atBirth, withAddresses: options.wantsAddresses))
      }
      if options.drawsHolders { analysis.holders = HolderTree(of: snapshot) }
      report.add(analysis)
      guard let path else { return }
      let numbered = report.programs.count == 1 ? path : "\(path).\(report.programs.count)"
      _ = try HeapSource.save(snapshot, to: HeapSource.destination(at: numbered))
      if numbered != path {
        report.note("the snapshot of \(snapshot.program.name) is in \(numbered)")
      }
    } catch let failure as Failure {
      report.errors.append(failure.description)
    } catch {
      report.errors.append(
        "cannot look at \(URL(filePath: capture.executable).lastPathComponent): \(error)")
    }
  }

  private static func noProgram(in command: String, _ outcome: Tracer.Outcome) -> String {
    let cause = "'\(command)' started no Swift program, so there was nothing to look at"
    if outcome.ending != .exited(0) { return "\(cause). It \(outcome.ending); fix that first" }
    guard !outcome.passedOver.isEmpty else {
      return
        "\(cause). Give a built Swift program, or a command that runs one, such as 'swift test'"
    }
    return
      "\(cause), apart from the toolchain's own (\(outcome.passedOver.joined(separator: ", "))). "
      + "Run a built program, or pass --include-tools to look at those"
  }
}

extension CommandLine {
  /// An argument just as it was given, since it need not be UTF-8.
  fileprivate static func bytes(ofArgument index: Int) -> [CChar] {
    guard let start = unsafeArgv[index] else { return [] }
    return Array((0...).lazy.map { start[$0] }.prefix { $0 != 0 })
  }
}
