import Foundation

/// Runs `mortal leaks` on a process of a million objects, and on one of ten million.
enum ScaleBenchmark {
  private static let rounds = 5

  @Sendable static func run() throws {
    let mortal = try Workload.mortal()
    let load = try Workload.load()
    let programs = try [1_000_000, 10_000_000].map { try WaitingWorkload(load, objects: $0) }
    defer { withExtendedLifetime(programs) {} }
    var runs: [[(seconds: Double, kilobytes: Int)]] = [[], []]
    for _ in 0..<rounds {
      for index in 0..<2 { runs[index].append(try look(with: mortal, at: programs[index].id)) }
    }
    let times = runs.map { $0.map(\.seconds).median * 1000 }
    let peak = Double(runs[1].map(\.kilobytes).max() ?? 0) / 1024
    let own = try Double(programs[1].residentKilobytes) / 1024
    print(
      "\n| `mortal leaks` on ten million objects | Mortal | Peer | Ratio | Target |\n|---|---|---|---|---|"
    )
    print(
      String(
        format: "| its time; that on one million | %.0f ms | %.0f ms | %.1f | 12 |", times[1],
        times[0], times[1] / times[0]))
    print(
      String(
        format: "| its peak memory; the program's | %.0f MB | %.0f MB | %.2f | 1.6 |", peak, own,
        peak / own))
    try compareQuestions(with: mortal, aboutSnapshotOf: programs[1].id)
  }

  private static func compareQuestions(with mortal: String, aboutSnapshotOf id: Int32) throws {
    let file = FileManager.default.temporaryDirectory.appending(path: "\(id).snapshot")
    defer { try? FileManager.default.removeItem(at: file) }
    try Measurement.require([mortal, "snapshot", "\(id)", "--output", file.path])
    let questions = [["leaks", "--fail-on", "never"], ["census"], ["diff", file.path]]
    var seconds: [[Double]] = questions.map { _ in [] }
    for _ in 0..<rounds {
      for (position, question) in questions.enumerated() {
        let run = try Measurement(of: [mortal] + question + [file.path])
        guard run.succeeded else { throw Measurement.Failure(description: run.output) }
        seconds[position].append(run.seconds)
      }
    }
    let times = seconds.map { $0.median * 1000 }
    for (position, target) in [(1, 2), (2, 4)] {
      let title = "`\(questions[position][0])` on its snapshot; `leaks` on that"
      print(
        "| \(title) "
          + String(
            format: "| %.0f ms | %.0f ms | %.1f | %d |", times[position], times[0],
            times[position] / times[0], target))
    }
  }

  private static func look(with mortal: String, at id: Int32) throws -> (
    seconds: Double, kilobytes: Int
  ) {
    let usage = try Usage(of: [mortal, "leaks", "\(id)"], status: 1)
    return (usage.seconds, usage.peakKilobytes)
  }
}
