import MortalReport
import MortalSystem

/// The options that say where a report goes, what it looks like, and what makes it a failure.
package struct ReportOptions {
  /// Where the report goes without `--output`. A command that runs a program leaves it standard
  /// output.
  package enum Stream {
    case standardOutput, standardError

    fileprivate var option: Option {
      self == .standardOutput
        ? Destination.option
        : .output(help: "Write the report to a file instead of standard error.")
    }
  }

  /// The options of every command that reports findings.
  package static func options(writingTo stream: Stream) -> [Option] {
    [ReportFormat.option, stream.option, failOn, Completeness.option] + BaselineOptions.options
  }

  /// The same for findings in a heap, whose objects have addresses.
  static func heapOptions(writingTo stream: Stream) -> [Option] {
    options(writingTo: stream) + [addresses]
  }

  private static let failOn = Option(
    name: "fail-on",
    value: .choice(["proved", "probable", "suspect", "never"], default: "probable"),
    help: "Exit with 1 on findings at or above this confidence.")
  private static let addresses = Option(
    name: "addresses", help: "List the address of every object that a finding keeps.")

  let wantsAddresses: Bool

  private let stream: File
  private let format: ReportFormat
  private let threshold: Confidence?
  private let allowsGaps: Bool
  private let file: OutputFile?
  private let baselines: BaselineOptions

  /// Reads the options, and makes sure now that the report can be written later.
  package init(_ arguments: Arguments, writingTo stream: Stream) throws(Failure) {
    self.stream = stream == .standardOutput ? .standardOutput : .standardError
    try Destination.refuseToReplace(arguments.operands, with: arguments[stream.option])
    wantsAddresses = arguments.contains(Self.addresses)
    format = arguments[ReportFormat.option].flatMap(ReportFormat.init) ?? .text
    threshold = arguments[Self.failOn].flatMap(Confidence.init)
    allowsGaps = arguments.contains(Completeness.option) || threshold == nil
    let path = arguments[stream.option].map { $0 == "-" ? "/dev/stdout" : $0 }
    baselines = try BaselineOptions(arguments, reportPath: path)
    do {
      file = try path.map(OutputFile.init)
    } catch OutputFile.Refusal.isProgram {
      throw Failure(
        "--output would replace '\(path ?? "")', which is a program or a core. Give another file")
    } catch {
      throw Failure(
        "cannot write the report to '\(path ?? "")': \(error). "
          + "Give --output a file in a folder that exists and that you may write to")
    }
  }

  /// Refuses another option's file if the report or a baseline has it too.
  func refuseToShare(_ path: String, with option: Option) throws(Failure) {
    let taken = baselines.paths + [file?.path].compactMap(\.self)
    guard taken.contains(where: { OutputFile.isSame($0, path) }) else { return }
    throw Failure("--\(option.name) and another option both name '\(path)'. Give each its own file")
  }

  /// Whether the format has pictures of the memory, which take time to work out.
  var drawsTrees: Bool { format == .html }
  /// Whether the format has the edits that mend a finding, which take time to work out.
  package var carriesEdits: Bool { format == .sarif }
  package var writesToFile: Bool { file != nil }

  package static func writesBaseline(given arguments: Arguments) -> Bool {
    arguments[BaselineOptions.writing] != nil
  }

  func withoutKnownFindings(_ report: Report) -> Report { baselines.applied(to: report) }

  package func status(of report: Report) -> ExitStatus {
    guard isAcceptablyComplete(report) else { return .couldNotLook }
    return isFailure(report) ? .findings : .clean
  }

  private func isAcceptablyComplete(_ report: Report) -> Bool {
    report.errors.isEmpty && (report.gaps.isEmpty || allowsGaps)
  }

  private func isFailure(_ report: Report) -> Bool {
    guard let threshold, !baselines.acceptsEverything else { return false }
    return baselines.applied(to: report).hasFindings(atLeast: threshold)
  }

  /// Writes the report without its known findings, and the new baseline if one was asked for.
  package func write(_ report: Report, afterFailure commandFailed: Bool = false) throws {
    var shown = baselines.applied(to: report)
    // The baseline goes first, so that a reader who closes the pipe early does not prevent it.
    let saving = Result {
      try baselines.write(
        report, isComplete: isAcceptablyComplete(report), afterFailure: commandFailed)
    }
    if case .success(let note?) = saving { shown.note(note) }
    try show(shown)
    _ = try saving.get()
    // A log in which a step fails must say why.
    if let file, !file.path.hasPrefix("/dev/"), status(of: report) != .clean {
      Console.write("mortal: \(shown.verdict); see \(file.path)".asPlainText + "\n")
    }
  }

  private func show(_ report: Report) throws {
    let text = try format.render(
      report, usesColor: file == nil && stream.isTerminal && Console.wantsColor)
    guard let file else {
      return stream === File.standardError ? Console.write(text) : try stream.write(text)
    }
    do {
      try file.write(Array(text.utf8))
    } catch {
      // A page is of no use in a terminal.
      Console.write(format == .html ? Console.format.render(report) : text)
      throw Failure(
        "cannot write the report to '\(file.path)': \(error). It is printed above instead")
    }
    Completeness.announce(report.gaps)
    report.errors.forEach(Console.write(error:))
  }
}
