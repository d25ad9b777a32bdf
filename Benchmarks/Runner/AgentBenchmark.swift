import Foundation

/// Measures what the agent costs, and what a quick look does.
enum AgentBenchmark {
  private struct Report: Decodable {
    struct Program: Decodable {
      let pauseMilliseconds: Double
      let objects: Int
    }

    let programs: [Program]
  }

  private static let work = ["3000000", "1000", "plain"]
  /// The workload then takes 2 GB.
  private static let largeHeap = 40_000_000

  static func run() throws {
    let mortal = try Workload.mortal()
    let load = try Workload.load()
    let agent = try Workload.agent()
    print("\n| The agent | Mortal | Peer | Ratio | Target |\n|---|---|---|---|---|")
    try compareSampling(of: load, with: agent)
    try compareRecording(of: load, with: mortal)
    try compareLooks(at: WaitingWorkload(load, objects: largeHeap, preloading: agent), with: mortal)
  }

  private static func printRow(
    _ title: String, _ own: Double, _ peer: Double, unit: String, target: String
  ) {
    print(
      "| \(title) | " + String(format: "%.0f \(unit) | %.0f \(unit) | %.2f", own, peer, own / peer)
        + " | \(target) |")
  }

  /// The medians of two measures that take turns.
  private static func medians(rounds: Int, _ own: () throws -> Double, _ peer: () throws -> Double)
    rethrows -> (own: Double, peer: Double)
  {
    let pairs = try (0..<rounds).map { _ in (try own(), try peer()) }
    return (pairs.map(\.0).median, pairs.map(\.1).median)
  }

  private static func compareSampling(of load: String, with agent: String) throws {
    func milliseconds(_ environment: [String]) throws -> Double {
      try 1000 * Usage(of: [load] + work, environment: environment, status: 0).processorSeconds
    }
    let times = try medians(
      rounds: 41, { try milliseconds(["LD_PRELOAD=\(agent)"]) }, { try milliseconds([]) })
    printRow(
      "CPU time with sampling; the program alone", times.own, times.peer, unit: "ms", target: "1.05"
    )
  }

  private static func compareRecording(of load: String, with mortal: String) throws {
    guard try Measurement(of: ["heaptrack", "--version"]).succeeded else {
      return print("| heaptrack is not installed, so `run --stacks` is left out | | | | |")
    }
    func milliseconds(_ tool: [String], mentioning text: String) throws -> Double {
      let run = try Measurement(of: tool + [load] + work)
      guard run.output.contains(text) else { throw Measurement.Failure(description: run.output) }
      return 1000 * run.seconds
    }
    let heaptrack = ["heaptrack", "--output", try Workload.scratchFile("heaptrack").path]
    let times = try medians(
      rounds: 5,
      { try milliseconds([mortal, "run", "--stacks", "--"], mentioning: "allocated: ") },
      { try milliseconds(heaptrack, mentioning: "leaked allocations") })
    printRow("`run --stacks`; heaptrack", times.own, times.peer, unit: "ms", target: "0.5")
  }

  private static func compareLooks(at workload: WaitingWorkload, with mortal: String) throws {
    let file = try Workload.scratchFile("look.json")
    var peak = 0
    var blocks = 0
    let pauses = try medians(
      rounds: 5,
      {
        let usage = try Usage(
          of: [mortal, "leaks", "\(workload.id)", "--fail-on", "never", "-o", file.path], status: 0)
        let program = try JSONDecoder().decode(Report.self, from: Data(contentsOf: file)).programs[
          0]
        peak = max(peak, usage.peakKilobytes)
        blocks = program.objects
        return program.pauseMilliseconds
      }, workload.timeFork)
    let size = String(format: "%.1f GB", Double(try workload.residentKilobytes) / 1_048_576)
    printRow(
      "the pause at \(size); a bare `fork`", pauses.own, pauses.peer, unit: "ms", target: "2")
    let allowed = Double(50 * blocks) / 1_048_576 + 100
    printRow(
      "peak memory for that look; 50 bytes a block and 100 MB", Double(peak) / 1024, allowed,
      unit: "MB", target: "1")
  }
}
