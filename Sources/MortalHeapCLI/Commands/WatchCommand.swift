import MortalHeap
import MortalHeapGraph
import MortalImage
import MortalLinux
import MortalReport
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// `mortal watch`: looks at a process again and again, and reports what keeps growing.
package enum WatchCommand {
  package static let command = Command(syntax, action: watch)

  private static let defaultInterval = Duration.seconds(10)
  private static let defaultRoundsOfCommand = 6
  /// One round cannot show that anything keeps growing.
  private static let fewestRounds = 2

  private static let every = Option(
    name: "every", value: .text(placeholder: "duration"),
    help: "Read the heap at this interval, such as 500ms, 30s or 5m. (default: 10s)")
  private static let between = Option(
    name: "between", value: .text(placeholder: "command"),
    help: "Run this shell command, such as a load test, once in each round.")
  private static let rounds = Option(
    name: "rounds", value: .text(placeholder: "count"),
    help: "Stop after this many rounds. (default: 6 with --between, or else at Ctrl-C)")
  private static let maxGrowth = Option(
    name: "max-growth", value: .text(placeholder: "size"),
    help: "Exit with 1 if steady growth per round exceeds this size, such as 64KB.")

  private static let syntax = Syntax(
    name: "mortal watch",
    overview: "Report what keeps growing in a running process, and who holds it.",
    operands: "<pid>",
    options: [every, between, rounds, maxGrowth]
      + ReportOptions.heapOptions(writingTo: .standardOutput) + AuthorOptions.all,
    discussion: """
      A round is one wait, or one run of the --between command, followed by a reading
      of the heap. The process is paused only while its memory is copied. The report
      comes after the last round, at Ctrl-C, or when the process ends.

      EXAMPLES:
        mortal watch 4242 --every 30s
        mortal watch 4242 --between ./load.sh --max-growth 64KB
      """)

  /// How the rounds ended, if not as planned.
  private enum Stop {
    case interrupted
    case processEnded
    case commandFailed(Ending)
    case couldNotLook(Failure)

    var explanation: String {
      switch self {
      case .interrupted: "the watch was interrupted"
      case .processEnded: "the process ended"
      case .commandFailed(let ending): "the command of --between \(ending)"
      case .couldNotLook(let failure): failure.description
      }
    }
  }

  private static func watch(_ arguments: Arguments) throws -> ExitStatus {
    let operand = try arguments.exactOperands()[0]
    guard let process = Int32(operand), process > 0 else {
      throw UsageError(
        message: "'\(operand)' is not a process id. To compare snapshots, use 'mortal diff'.",
        syntax: syntax)
    }
    guard !arguments.contains(every) || !arguments.contains(between) else {
      throw UsageError(message: "give --every or --between, and not both.", syntax: syntax)
    }
    let limit = try arguments.size(maxGrowth)
    let options = try ReportOptions(arguments, writingTo: .standardOutput)
    MemoryLimits.volunteerToBeKilled()

    var watch = Watch(withAddresses: options.wantsAddresses)
    let stop = try look(at: process, arguments, adding: &watch)
    Console.show(progress: nil)
    let commandFailed = if case .commandFailed = stop { true } else { false }
    guard let (analysis, summary) = watch.result, summary.rounds >= fewestRounds else {
      Console.write(
        error:
          "\(stop?.explanation ?? "the watch ended") before \(fewestRounds) rounds were done, so steady growth could not be measured"
      )
      return commandFailed ? .commandFailed : .couldNotLook
    }

    var report = Report(directory: FileManager.default.currentDirectoryPath)
    report.question = .watch(summary)
    report.add(analysis)
    if case .couldNotLook(let failure) = stop {
      report.errors.append(failure.description)
    } else if case .processEnded = stop, limit != nil,
      arguments.contains(rounds) || arguments.contains(between)
    {
      // It may have been killed for its size, which must not pass a gate.
      report.add(
        Gap(
          "the process ended after \(summary.rounds.counting("round")), before the watch was done",
          hidesMemory: false))
    } else if let stop {
      report.note("\(stop.explanation) after \(summary.rounds.counting("round"))")
    }
    let rate = options.withoutKnownFindings(report).bytesPerRound
    let excess = limit.flatMap {
      rate > $0
        ? "the steady growth of \(rate.asByteCount) a round is more than the \($0.asByteCount) of --max-growth"
        : nil
    }
    if let excess { report.note(excess) }
    try options.write(report, afterFailure: commandFailed)
    if let excess, options.writesToFile { Console.write("mortal: \(excess)\n") }

    let status = options.status(of: report)
    return commandFailed ? .commandFailed : status == .clean && excess != nil ? .findings : status
  }

  /// Takes a first look, and another after each round.
  private static func look(at process: Int32, _ arguments: Arguments, adding watch: inout Watch)
    throws -> Stop?
  {
    let interval = try arguments.duration(every) ?? defaultInterval
    let load = arguments[between]
    let lastRound =
      try arguments.count(rounds, atLeast: fewestRounds)
      ?? (load == nil ? .max : defaultRoundsOfCommand)
    let overrides = try AuthorOptions.overrides(in: arguments)
    let interruptions = Interruptions()
    func addLook() throws(Failure) {
      var snapshot = try HeapSource.open(String(process))
      snapshot.overrides = overrides
      watch.add(snapshot)
    }

    try addLook()
    for round in 1...lastRound {
      Console.show(progress: progress(in: round, of: lastRound, watch: watch))
      if let load {
        // The command may write too.
        if File.standardError.isTerminal { Console.write("\n") }
        let ending = try interruptions.run(shellCommand: load)
        if ending != .exited(0), !interruptions.hasOccurred { return .commandFailed(ending) }
      } else {
        interruptions.sleep(until: .now + interval, while: process)
      }
      if interruptions.hasOccurred { return .interrupted }
      do { try addLook() } catch {
        return Interruptions.hasEnded(process) ? .processEnded : .couldNotLook(error)
      }
    }
    return nil
  }

  private static func progress(in round: Int, of lastRound: Int, watch: Watch) -> String {
    let position = "Round \(round)" + (lastRound == .max ? ", until Ctrl-C" : " of \(lastRound)")
    guard let (analysis, summary) = watch.result, summary.rounds >= fewestRounds else {
      return position
    }
    var report = Report()
    report.add(analysis)
    return "\(position); so far +\(report.bytesPerRound.asByteCount) a round"
  }
}
