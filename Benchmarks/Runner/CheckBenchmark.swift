import Foundation
import SwiftParser
import SwiftSyntax

/// Times `mortal check`, cold and warm, beside a parallel parse that does nothing with its trees.
///
/// It checks the folder that `MORTAL_APP` names, or else the folder `Sources`.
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
    let files = try swiftFiles(in: URL(filePath: app))
    let command = [mortal, "check", app, "--cache", cache.path, "--fail-on", "never"]

    var bare = Times()
    var cold = Times()
    var warm = Times()
    var reports = Set<String>()
    for _ in 0..<rounds {
      try time(&bare) { parse(files) }
      try time(&cold) { reports.insert(try Measurement.require(command)) }
      try time(&warm) { reports.insert(try Measurement.require(command)) }
      try FileManager.default.removeItem(at: cache)
    }
    guard reports.count == 1, let summary = reports.first?.split(separator: "\n").last else {
      throw Measurement.Failure(description: "the cold and the warm checks disagree")
    }

    print("\n\(summary)\n\n| Run | Wall | CPU | Ratio of wall | Ratio of CPU | Target |")
    print("|---|---|---|---|---|---|")
    printRow("bare parallel parse of \(files.count) files", bare, against: bare, target: "")
    printRow("cold check", cold, against: bare, target: "1.25 of the parse")
    printRow("warm check", warm, against: cold, target: "0.10 of the cold check")
  }

  /// The largest come first, so that no thread is left with a long file at the end.
  private static func swiftFiles(in folder: URL) throws -> [URL] {
    let entries = FileManager.default.enumerator(
      at: folder, includingPropertiesForKeys: [.fileSizeKey], options: .skipsHiddenFiles)
    let files = (entries?.allObjects as? [URL] ?? []).filter { $0.pathExtension == "swift" }
    let sizes = try files.map { try $0.resourceValues(forKeys: [.fileSizeKey]).fileSize ?? 0 }
    return zip(files, sizes).sorted { $0.1 > $1.1 }.map(\.0)
  }

  private static func parse(_ files: [URL]) {
    DispatchQueue.concurrentPerform(iterations: files.count) { index in
      guard let source = try? Data(contentsOf: files[index]) else {
        fatalError("\(files[index].path) could not be read")
      }
      source.withUnsafeBytes { _ = Parser.parse(source: $0.assumingMemoryBound(to: UInt8.self)) }
    }
  }

  private static func time(_ times: inout Times, _ work: () throws -> Void) throws {
    let start = ContinuousClock.now
    let used = processorSeconds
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
    let wall = own.wall.median
    let processor = own.processor.median
    let figures = String(
      format: "%.2f s | %.2f s | %.3f | %.3f", wall, processor, wall / peer.wall.median,
      processor / peer.processor.median)
    print("| \(name) | \(figures) | \(target) |")
  }
}
