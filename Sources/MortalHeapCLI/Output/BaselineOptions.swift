import MortalReport
import MortalSystem

/// The options that read the findings which a project has accepted, and write them.
struct BaselineOptions {
  static let options = [reading, writing]

  private static let reading = Option(
    name: "baseline", value: .text(placeholder: "file"),
    help: "Hide the findings that this baseline file lists. The summary still counts them.")
  static let writing = Option(
    name: "write-baseline", value: .text(placeholder: "file"),
    help: "Write every finding to this baseline file, so that later runs can hide them.")

  /// Room for several hundred thousand findings.
  private static let sizeLimit = 256 << 20

  /// The baselines that are read or written.
  let paths: [String]

  private let known: Baseline?
  private let file: (name: String, output: OutputFile)?

  /// Reads the baseline, and makes sure now that a new one can be written later.
  init(_ arguments: Arguments, reportPath: String?) throws(Failure) {
    for option in Self.options {
      guard let path = arguments[option], let reportPath else { continue }
      if OutputFile.isSame(reportPath, path) {
        throw Failure("--output and --\(option.name) both name '\(path)'. Give each its own file")
      }
    }
    paths = Self.options.compactMap { arguments[$0] }
    known = try arguments[Self.reading].map(Self.read)
    file = try arguments[Self.writing].map { path throws(Failure) in
      try Destination.refuseToReplace(arguments.operands, with: path, option: Self.writing)
      do { return (path, try OutputFile(path: path == "-" ? "/dev/stdout" : path)) } catch {
        throw Failure("cannot write the baseline to '\(path)': \(error)")
      }
    }
  }

  /// Whether the user asks to accept whatever is found, with no earlier baseline to judge it by.
  var acceptsEverything: Bool { file != nil && known == nil }

  func applied(to report: Report) -> Report {
    var report = report
    if let known { report.setAside(known) }
    return report
  }

  /// Writes the new baseline, if one was asked for, and returns a note that says so.
  func write(_ report: Report, isComplete: Bool, afterFailure commandFailed: Bool) throws(Failure)
    -> String?
  {
    guard let (name, output) = file else { return nil }
    // A run that broke off has not met every leak that the old baseline accepts.
    if commandFailed, output.replacesFile {
      return "did not replace the baseline \(name), since the command failed"
    }
    guard isComplete else {
      throw Failure("did not write the baseline '\(name)', since not everything could be looked at")
    }
    let baseline = Baseline(accepting: report)
    do { try output.write(Array(baseline.text.utf8)) } catch {
      throw Failure("cannot write the baseline to '\(name)': \(error)")
    }
    return "wrote the baseline \(name), which accepts \(baseline.count.counting("finding"))"
  }

  private static func read(_ path: String) throws(Failure) -> Baseline {
    do {
      return try Baseline(bytes: WholeFile.read(path, limit: sizeLimit) { $0.mayOpen(with: "{") })
    } catch {
      let cure =
        error is Baseline.Damage
        ? "Restore it, or write it again with --write-baseline" : "--write-baseline makes one"
      throw Failure("cannot read the baseline '\(path)': \(error). \(cure)")
    }
  }
}
