/// Prints the tables of `docs/performance.md`: all of them, or those of `finder` or `library`.
@main enum Benchmarks {
  static func main() async throws {
    let chosen = CommandLine.arguments.dropFirst()
    if !chosen.contains("library") { try FinderBenchmark.run() }
    if !chosen.contains("finder") { await Task.detached(operation: LibraryBenchmark.run).value }
  }
}
