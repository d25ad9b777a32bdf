import MortalAgentLibrary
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

/// Runs a command under the tracer, and reports on each Swift program that it starts.
struct TracedRun {
  static let options =
    ReportOptions.heapOptions(writingTo: .standardError) + AuthorOptions.all + [snapshot]

  static let exitStatuses = """
    EXIT STATUS:
      0  no finding at or above --fail-on
      1  a finding at or above --fail-on
      2  wrong usage, bad input, or the report is incomplete
      3  the command itself failed; the report is still written
    """

  private static let snapshot = Option(
    name: "snapshot", value: .text(placeholder: "file"),
    help:
      "Also save a snapshot of the heap. If several programs run, the others go to <file>.2, <file>.3 and so on."
  )

  var includesTools = false
  /// What the agent is to record, if it is to be loaded.
  var recording: AgentPreload.Mode?

  private let options: ReportOptions
  private let overrides: Authorship.Overrides
  private let snapshotPath: String?

  /// Reads the options, and makes sure now that what they name can be written after the run.
  init(_ arguments: Arguments) throws {
    options = try ReportOptions(arguments, writingTo: .standardError)
    snapshotPath = arguments[Self.snapshot]
    try Destination.refuseToReplace(arguments.operands, with: snapshotPath, option: Self.snapshot)
    if let snapshotPath {
      try options.refuseToShare(snapshotPath, with: Self.snapshot)
      _ = try HeapSource.destination(at: snapshotPath)
    }
    overrides = try AuthorOptions.overrides(in: arguments)
  }

  /// - Parameters:
  ///   - prefix: The first words of the command.
  ///   - operands: Its other words, which are arguments of this process.
  func run(_ prefix: [String], _ operands: ArraySlice<String>) throws -> ExitStatus {
    let words =
      prefix.map { $0.utf8.map(CChar.init(truncatingIfNeeded:)) }
      + operands.indices.map(CommandLine.bytes(ofArgument:))
    let name = prefix.isEmpty ? operands.first ?? "" : prefix.joined(separator: " ")
    let agent = try recording.map {
      try AgentPreload(libraryAt: AgentLibrary.path(cachedIn: CacheFolder.path), mode: $0)
    }
    var report = Report(directory: FileManager.default.currentDirectoryPath)
    let outcome = try Tracer.run(words, includingTools: includesTools, agent: agent) { capture in
      if recording == .tests, capture.ranNoTest { return }
      add(capture, to: &report)
    }
    ClosedPipe.endsQuietly()

    // A terminal has just echoed ^C.
    if outcome.wasInterrupted, File.standardError.isTerminal { Console.write("\n") }
    let unfinished = outcome.stillRunning.map {
      "\(URL(filePath: $0).lastPathComponent) was still running when the command ended, so it was not looked at. "
        + "Make the command stop that program and wait for it"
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

  private func add(_ capture: Tracer.Capture, to report: inout Report) {
    do {
      var snapshot = try HeapSnapshot(of: capture.result.get(), budget: .findingLeaks)
      snapshot.overrides = overrides
      var analysis = HeapAnalysis(
        leaksIn: snapshot, withAddresses: options.wantsAddresses, namingTests: recording == .tests)
      if let inherited = capture.inherited, !analysis.findings.isEmpty {
        var atBirth = try HeapSnapshot(of: inherited, budget: .findingLeaks)
        atBirth.overrides = overrides
        analysis.subtract(HeapAnalysis(leaksIn: atBirth, withAddresses: options.wantsAddresses))
      }
      if options.drawsTrees { analysis.trees = MemoryTrees(of: snapshot) }
      report.add(analysis)
      if recording != nil, try capture.result.get().agents.isEmpty {
        report.note(
          "the agent could not be loaded into \(snapshot.program.name), so it has no stacks")
      }
      guard let path = snapshotPath else { return }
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

  private func noProgram(in command: String, _ outcome: Tracer.Outcome) -> String {
    if recording == .tests, outcome.ending == .exited(0) {
      return "'\(command)' ran no test, so there was nothing to look at. Check its arguments"
    }
    let cause = "'\(command)' started no Swift program, so there was nothing to look at"
    if outcome.ending != .exited(0) { return "\(cause). It \(outcome.ending); fix that first" }
    guard !outcome.passedOver.isEmpty else {
      return
        "\(cause). Give a built Swift program, or a command that runs one, such as 'swift test'"
    }
    return
      "\(cause), apart from the toolchain's own (\(outcome.passedOver.joined(separator: ", "))). "
      + "Run a built program, or pass --include-tools to read the toolchain's programs too"
  }
}

extension Tracer.Capture {
  /// Whether it is a test program that only listed its tests, or found none that matched a filter.
  fileprivate var ranNoTest: Bool {
    // Swift Testing exits with `EXIT_NO_TESTS_FOUND`.
    if arguments.contains("swift-testing"), (try? result.get())?.ending == .exited(69) {
      return true
    }
    // SwiftPM gives XCTest two quotation marks in place of the names of tests, if none matches.
    return ["--dump-tests-json", "--list-tests", "''"].contains(where: arguments.contains)
  }
}

extension CommandLine {
  /// An argument just as it was given, since it need not be UTF-8.
  fileprivate static func bytes(ofArgument index: Int) -> [CChar] {
    guard let start = unsafeArgv[index] else { return [] }
    return Array((0...).lazy.map { start[$0] }.prefix { $0 != 0 })
  }
}
