import MortalHeap
import MortalHeapGraph
import MortalReport
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// `mortal export`: writes a heap for Chrome's memory panel, for Graphviz or for pprof.
package enum ExportCommand {
  package static let command = Command(syntax, action: export)

  private static let format = Option.format(
    ["heapsnapshot", "dot", "pprof"], default: nil,
    help: "The format to write. Without this option, the output file's extension decides.")

  private static let grouping = Option(
    name: "by", value: .choice(["holder", "allocation"], default: "holder"),
    help: "What a pprof profile shows: who holds the bytes, or where they were allocated.")

  private static let syntax = Syntax(
    name: "mortal export", overview: "Write a heap for Chrome's memory panel, Graphviz or pprof.",
    operands: "<source>", options: [format, grouping, Destination.option, Completeness.option],
    discussion: """
      A source is a process id, a core file or a snapshot.

      FORMATS:
        heapsnapshot  every object, for Chrome's memory panel
        dot           the findings and the largest holders, for Graphviz
        pprof         the bytes under each holder, or under each allocating call

      EXAMPLES:
        mortal export 4242 --format heapsnapshot --output App.heapsnapshot
        mortal export 4242 --format dot | dot -Tsvg > heap.svg
        mortal export 4242 --format pprof --output heap.pprof
      """)

  private static func export(_ arguments: Arguments) throws -> ExitStatus {
    let source = try arguments.exactOperands()[0]
    guard let chosen = arguments[format] else {
      throw UsageError(
        message: "missing '\(format.synopsis)', or an output file with one of those extensions.",
        syntax: syntax)
    }
    guard chosen == "pprof" || !arguments.contains(grouping) else {
      throw UsageError(message: "--by needs --format pprof.", syntax: syntax)
    }
    let destination = try Destination(arguments)
    guard chosen == "dot" || !destination.isTerminal else {
      throw UsageError(
        message: "a \(chosen) file cannot be shown in a terminal; give --output.", syntax: syntax)
    }
    Exhaustion.prepareToLook()
    let snapshot = try HeapSource.open(source)
    Console.show(progress: "Exporting")
    let bytes =
      switch chosen {
      case "dot": Array(graph(of: snapshot).utf8)
      case "pprof":
        PprofFormat.bytes(of: try tree(of: snapshot, arguments), program: snapshot.program.name)
      default: ChromeSnapshotWriter.bytes(of: snapshot)
      }
    Console.show(progress: nil)
    // None of the formats has a place for what limits it.
    for note in snapshot.notes { Console.write("mortal: note: \(note.asPlainText)\n") }
    Completeness.announce(snapshot.gaps)
    try destination.write(bytes)
    return Completeness.status(with: snapshot.gaps, arguments)
  }

  private static func tree(of snapshot: HeapSnapshot, _ arguments: Arguments) throws(Failure)
    -> FlameTree
  {
    guard arguments[grouping] == "allocation" else { return FlameTree(holdersIn: snapshot) }
    guard let allocations = [Allocation](everythingIn: snapshot) else {
      throw Failure(
        "\(snapshot.program.name) has no allocation stacks. Start it with the agent, or under 'mortal run --stacks --snapshot FILE'"
      )
    }
    if allocations.contains(where: \.isEstimate) {
      Console.write("mortal: note: the figures are estimated from samples\n")
    }
    return FlameTree(allocations)
  }

  private static func graph(of snapshot: HeapSnapshot) -> String {
    var report = Report(directory: FileManager.default.currentDirectoryPath)
    report.add(HeapAnalysis(leaksIn: snapshot, withAddresses: false))
    report.add(HeapAnalysis(largestHoldersIn: snapshot).findings)
    return DOTFormat.render(report)
  }
}
