import Foundation

/// Runs `mortal run` on one workload under glibc's allocator and under jemalloc.
enum AllocatorBenchmark {
  private static let rounds = 21

  static func run() throws {
    let mortal = try Workload.mortal()
    guard
      let jemalloc = try? Workload.load(
        named: "load-jemalloc", ["-Xlinker", "-l:libjemalloc.so.2"])
    else {
      return print("jemalloc is not installed, so the allocators are not compared.\n")
    }
    let programs = [try Workload.load(), jemalloc]
    // The two take turns, so that a change in the machine's load falls on both.
    var times = programs.map { _ in [Double]() }
    for _ in 0..<rounds {
      for (index, program) in programs.enumerated() {
        let run = try Measurement(of: [mortal, "run", "--", program, "1000000", "1000", "plain"])
        guard run.output.contains("1,000 leaked cycles"), !run.output.contains("incomplete") else {
          throw Measurement.Failure(description: "\(program) got a wrong report:\n\(run.output)")
        }
        times[index].append(run.seconds)
      }
    }
    let medians = times.map { 1000 * $0.median }
    print("| `mortal run` on `load 1000000 1000 plain` | jemalloc | glibc | Ratio | Target |")
    print("|---|---|---|---|---|")
    print(
      String(
        format: "| median time | %.0f ms | %.0f ms | %.2f | 1.25 |\n", medians[1], medians[0],
        medians[1] / medians[0]))
  }
}
