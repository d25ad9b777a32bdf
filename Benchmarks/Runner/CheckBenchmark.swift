import Foundation
import MortalCheck
import SwiftParser
import SwiftSyntax

/// Times `mortal check`, cold and warm, beside a parallel parse that does nothing with its trees.
///
/// It checks the folder that `MORTAL_APP` names, or else this package's sources.
enum CheckBenchmark {
  private struct Times {
    var wall: [Double] = []
    var processor: [Double] = []
  }

  private static let rounds = 3

  static func run() throws {
    let mortal = try Workload.mortal()
    let app = ProcessInfo.processInfo.environment["MORTAL_APP"] ?? "Sources"
    let cache = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
    let files = try SourceFinder(paths: [app], configuration: Configuration()).sources
      .filter { $0.kind == .swift }.sorted { $0.size > $1.size }.map(\.path)
    let command = [mortal, "check", app, "--cache", cache.path, "--fail-on", "never"]

    var (bare, cold, warm, reports) = (Times(), Times(), Times(), Set<String>())
    for _ in 0..<rounds {
      try time(&bare) { try parse(files) }
      try time(&cold) { reports.insert(try Measurement.require(command)) }
      try time(&warm) { reports.insert(try Measurement.require(command)) }
      try FileManager.default.removeItem(at: cache)
    }
    guard reports.count == 1, let summary = reports.first?.split(separator: "\n").last else {
      throw Measurement.Failure(description: "the cold and the warm checks disagree")
    }

    print("\n\(summary)\n\n| Run | Wall | CPU | Ratio of wall | Ratio of CPU | Target |")
    print("|---|---|---|---|---|---|")
    printRow("bare parallel parse", bare, against: bare, target: "")
    printRow("cold check", cold, against: bare, target: "1.25 of the parse")
    printRow("warm check", warm, against: cold, target: "0.10 of the cold check")
  }

  private static func parse(_ files: [String]) throws {
    let parsed = Workers.map(files) { path in
      (try? Data(contentsOf: URL(filePath: path)))?.withUnsafeBytes { bytes in
        Parser.parse(source: bytes.assumingMemoryBound(to: UInt8.self)).totalLength.utf8Length
      }
    }
    if parsed.contains(nil) { throw Measurement.Failure(description: "a file could not be read") }
  }

  private static func time(_ times: inout Times, _ work: () throws -> Void) throws {
    let (start, used) = (ContinuousClock.now, processorSeconds)
    try work()
    times.wall.append(start.duration(to: .now) / .seconds(1))
    times.processor.append(processorSeconds - used)
  }

  /// Of this process and of its children that have ended.
  private static var processorSeconds: Double {
    var used = tms()
    times(&used)
    let ticks = used.tms_utime + used.tms_stime + used.tms_cutime + used.tms_cstime
    return Double(ticks) / Double(sysconf(Int32(_SC_CLK_TCK)))
  }

  private static func printRow(_ name: String, _ own: Times, against peer: Times, target: String) {
    func median(_ values: [Double]) -> Double { values.sorted()[rounds / 2] }
    let (wall, processor) = (median(own.wall), median(own.processor))
    let figures = String(
      format: "%.2f s | %.2f s | %.3f | %.3f", wall, processor, wall / median(peer.wall),
      processor / median(peer.processor))
    print("| \(name) | \(figures) | \(target) |")
  }
}
