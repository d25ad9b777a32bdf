/// Prints the tables of `docs/performance.md`: all of them, or those that the arguments name.
@main enum Benchmarks {
  private static let parts: KeyValuePairs<String, @Sendable () async throws -> Void> = [
    "agent": AgentBenchmark.run,
    "allocators": AllocatorBenchmark.run,
    "archive": ArchiveBenchmark.run,
    "check": CheckBenchmark.run,
    "finder": FinderBenchmark.run,
    "findings": FindingsBenchmark.run,
    "library": LibraryBenchmark.run,
    "nibs": NibBenchmark.run,
    "pause": PauseBenchmark.run,
    "scale": ScaleBenchmark.run,
    "testing": TestingBenchmark.run,
  ]

  static func main() async throws {
    let chosen = CommandLine.arguments.dropFirst()
    let names = parts.map(\.key)
    guard chosen.allSatisfy(names.contains) else {
      throw Measurement.Failure(description: "the benchmarks are \(names.joined(separator: ", "))")
    }
    for (name, run) in parts where chosen.isEmpty || chosen.contains(name) {
      try await Task.detached(operation: run).value
    }
  }
}
