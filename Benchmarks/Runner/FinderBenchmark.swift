import Foundation

/// Runs `mortal run` beside its peers on one workload.
enum FinderBenchmark {
  static func run() throws {
    let tools = try Tool.all()
    try compareSpeed(of: tools)
    try compareAnswers(of: tools.filter { $0.leakPattern != nil })
  }

  /// The tools take turns, so that a change in the machine's load falls on all of them.
  private static func compareSpeed(of tools: [Tool]) throws {
    var times = tools.map { _ in [Double]() }
    for round in 0..<(tools.map(\.rounds).max() ?? 0) {
      for (index, tool) in tools.enumerated() where round < tool.rounds {
        let run = try Measurement(of: tool.command + ["1000000", "1000", "plain"])
        guard try tool.leakedBlocks(in: run.output) != 0 else {
          throw Measurement.Failure(description: "\(tool.name) found no leak:\n\(run.output)")
        }
        times[index].append(run.seconds)
      }
    }
    let medians = times.map(\.median)
    print("| `load 1000000 1000 plain` | Median time | Times the program's | Times mortal's |")
    print("|---|---|---|---|")
    for (tool, median) in zip(tools, medians) {
      let figures = String(
        format: "%.0f ms | %.1f | %.2f", 1000 * median, median / medians[0], median / medians[1])
      print("| \(tool.name) | \(figures) |")
    }
  }

  private static func compareAnswers(of tools: [Tool]) throws {
    let cases = [(1000, "plain"), (1000, "watched"), (0, "weak"), (0, "weakgone")]
    print(
      "\n| Blocks reported as leaked | " + cases.map { "`\($1)`" }.joined(separator: " | ") + " |")
    print("|---|---|---|---|---|")
    print("| the right answer | " + cases.map { "\(2 * $0.0)" }.joined(separator: " | ") + " |")
    for tool in tools {
      let answers = try cases.map { cycles, mode in
        let run = try Measurement(of: tool.command + ["1000000", "\(cycles)", mode])
        return "\(try tool.leakedBlocks(in: run.output) ?? 0)"
      }
      print("| \(tool.name) | \(answers.joined(separator: " | ")) |")
    }
  }
}
