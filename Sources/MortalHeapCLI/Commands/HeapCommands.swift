import MortalHeap
import MortalHeapGraph
import MortalLinux
import MortalReport
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// The commands that look into a running process, a core file or a snapshot.
package enum HeapCommands {
  package static let all = [
    command(
      "leaks", "<source>", "Report the leaks in a running process, a core file or a snapshot.",
      action: leaks),
    command(
      "census", "<source>", "Show where all the memory is, and count instances by type.",
      options: [censusFormat, Destination.option, Completeness.option], action: census),
    command(
      "why", "<type|0xaddress> <source>",
      "Show what keeps a type's instances, or one object, alive.", action: why),
    command("tasks", "<source>", "List the unfinished tasks by state and stack.", action: tasks),
    command(
      "snapshot", "<source>", "Save a heap's objects and references, without their contents.",
      options: [snapshotFile, Completeness.option], action: snapshot),
    command(
      "diff", "<old> <new>", "Show what grew between two snapshots, and who holds it.", action: diff
    ),
  ]

  private static let censusFormat = Option.format(["text", "json", "html"])
  private static let snapshotFile = Option.output(help: "The file to write. Required.")

  private static func command(
    _ name: String, _ operands: String, _ overview: String,
    options: [Option] = ReportOptions.heapOptions(writingTo: .standardOutput) + AuthorOptions.all,
    action: @escaping @Sendable (_ operands: [String], Arguments) throws -> ExitStatus
  ) -> Command {
    let syntax = Syntax(
      name: "mortal " + name, overview: overview, operands: operands, options: options,
      discussion:
        "A source is a process id, a core file or a snapshot. A process is paused while\nits memory is copied. With Mortal's agent, it is paused only for one fork."
    )
    return Command(syntax) { arguments in
      let operands = try arguments.exactOperands()
      Exhaustion.prepareToLook()
      return try action(operands, arguments)
    }
  }

  private static func leaks(_ operands: [String], _ arguments: Arguments) throws -> ExitStatus {
    try report(.leaks, arguments) { options in
      let snapshot = try open(
        operands[0], arguments, budget: options.drawsTrees ? .tracingPaths : .findingLeaks)
      var analysis = HeapAnalysis(leaksIn: snapshot, withAddresses: options.wantsAddresses)
      if options.drawsTrees { analysis.trees = MemoryTrees(of: snapshot) }
      return analysis
    }
  }

  private static func why(_ operands: [String], _ arguments: Arguments) throws -> ExitStatus {
    let type = operands[0]
    if type.lowercased().hasPrefix("0x") {
      return try why(address: type, in: operands[1], arguments)
    }

    return try report(.holders(ofType: type), arguments) { options in
      let snapshot = try open(operands[1], arguments)

      if let analysis = HeapAnalysis(
        whyAlive: type, in: snapshot, withAddresses: options.wantsAddresses)
      {
        return analysis
      }
      Completeness.announce(snapshot.gaps)
      let suggestion = Suggestion.sentence(forType: type, among: snapshot.classNames)
      throw Failure(
        "\(snapshot.program.name) has no live instance of a class '\(type)'."
          + (suggestion.isEmpty ? " 'mortal census' lists the types that it has." : suggestion))
    }
  }

  private static func why(address text: String, in source: String, _ arguments: Arguments) throws
    -> ExitStatus
  {
    guard let address = UInt(text.dropFirst(2), radix: 16) else {
      throw Failure(
        "'\(text)' is not an address. Give one in hexadecimal digits, as --addresses lists them")
    }
    return try report(.holders(ofType: text), arguments) { options in
      let snapshot = try open(source, arguments)
      if let analysis = HeapAnalysis(
        whyAlive: address, in: snapshot, withAddresses: options.wantsAddresses)
      {
        return analysis
      }
      Completeness.announce(snapshot.gaps)
      throw Failure(
        "\(snapshot.program.name) has no live block at \(text). It has been freed, or the address is from another run"
      )
    }
  }

  private static func tasks(_ operands: [String], _ arguments: Arguments) throws -> ExitStatus {
    try report(.tasks, arguments) {
      HeapAnalysis(tasksIn: try open(operands[0], arguments), withAddresses: $0.wantsAddresses)
    }
  }

  private static func diff(_ operands: [String], _ arguments: Arguments) throws -> ExitStatus {
    try report(.growth, arguments) { options in
      let old = EarlierHeap(try open(operands[0], arguments), withTrees: options.drawsTrees)
      let new = try open(operands[1], arguments)
      Console.show(progress: "Comparing")
      return HeapAnalysis(growthFrom: old, to: new, withAddresses: options.wantsAddresses)
    }
  }

  private static func census(_ operands: [String], _ arguments: Arguments) throws -> ExitStatus {
    let destination = try Destination(arguments)
    let snapshot = try HeapSource.open(operands[0])
    Console.show(progress: "Counting")
    var census = Census(of: snapshot)
    if arguments[censusFormat] == "html" { census.trees = MemoryTrees(of: snapshot) }
    Console.show(progress: nil)
    let text =
      switch arguments[censusFormat] {
      case "json": try JSONFormat.render(census)
      case "html": try HTMLFormat.render(census)
      default: TextFormat(usesColor: destination.isTerminal && Console.wantsColor).render(census)
      }
    try destination.write(Array(text.utf8))
    if destination.isFile { Completeness.announce(census.gaps) }
    return Completeness.status(with: census.gaps, arguments)
  }

  private static func snapshot(_ operands: [String], _ arguments: Arguments) throws -> ExitStatus {
    let path = try arguments.required(snapshotFile)
    try Destination.refuseToReplace(arguments.operands, with: path)
    let file = try HeapSource.destination(at: path == "-" ? "/dev/stdout" : path)
    let snapshot = try HeapSource.open(operands[0], budget: .findingLeaks)
    let size = try HeapSource.save(snapshot, to: file)
    Completeness.announce(snapshot.gaps)
    Console.write(
      "mortal: wrote \(path.asPlainText) (\(size.asByteCount)); \([snapshot.program].extent)\n"
    )
    return Completeness.status(with: snapshot.gaps, arguments)
  }

  private static func open(
    _ source: String, _ arguments: Arguments, budget: MemoryBudget = .tracingPaths
  ) throws -> HeapSnapshot {
    var snapshot = try HeapSource.open(source, budget: budget)
    snapshot.overrides = try AuthorOptions.overrides(in: arguments)
    return snapshot
  }

  private static func report(
    _ question: Report.Question, _ arguments: Arguments,
    analyse: (ReportOptions) throws -> HeapAnalysis
  ) throws -> ExitStatus {
    let options = try ReportOptions(arguments, writingTo: .standardOutput)
    defer { Console.show(progress: nil) }
    let analysis = try analyse(options)
    var report = Report(directory: FileManager.default.currentDirectoryPath)
    report.question = question
    report.add(analysis)
    Console.show(progress: nil)
    try options.write(report)
    return options.status(of: report)
  }
}
