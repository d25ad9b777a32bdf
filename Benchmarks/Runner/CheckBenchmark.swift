import Foundation
import SwiftParser
import SwiftSyntax

/// Times `mortal check`, cold and warm, beside a parallel parse that does nothing with its trees.
///
/// It checks the folder that `MORTAL_APP` names, or else the folder `Sources`. Then it times
/// generated projects of two sizes.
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
    try printGrowth(of: mortal)
  }

  // MARK: Growth

  private static func printGrowth(of mortal: String) throws {
    print("\n| Ten times the | Smaller | Larger | Ratio | Target |\n|---|---|---|---|---|")
    let shapes: [(name: String, size: Int, files: (Int) -> [String])] = [
      ("files", 400, { (0..<$0).map(screen) }),
      ("closures in one property, from one method", 500, { [owner(of: $0, inOneMethod: true)] }),
      ("closures in one property, from many", 500, { [owner(of: $0, inOneMethod: false)] }),
    ]
    for shape in shapes {
      let smaller = try seconds(toCheck: shape.files(shape.size), with: mortal)
      let larger = try seconds(toCheck: shape.files(10 * shape.size), with: mortal)
      let figures = String(format: "%.2f s | %.2f s | %.1f", smaller, larger, larger / smaller)
      print("| \(shape.name), from \(shape.size) | \(figures) | 12 |")
    }
  }

  /// A screen that leaks through a part which all the screens use.
  private static func screen(_ number: Int) -> String {
    let part =
      "class Part { var onTap: (() -> Void)?; func set(_ f: @escaping () -> Void) { onTap = f } }"
    return (number == 0 ? part : "") + """

      class Screen\(number): UIViewController {
        let part = Part()
        var next: Screen\(number / 2)?
        var timer: Timer?
        func open() { part.set { self.next?.open() } }
        func start() { timer = Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true) }
        func stop() { timer?.invalidate() }
      }
      """
  }

  private static func owner(of count: Int, inOneMethod: Bool) -> String {
    let code =
      inOneMethod
      ? "func fill() {\n" + String(repeating: "jobs.append { self.work() }\n", count: count) + "}"
      : (0..<count).map { "func set\($0)() { job = { self.work() } }\n" }.joined()
    return "class Owner {\nvar jobs: [() -> Void] = []\nvar job: (() -> Void)?\n\(code)\n}"
  }

  private static func seconds(toCheck files: [String], with mortal: String) throws -> Double {
    let folder = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(at: folder) }
    for (number, text) in files.enumerated() {
      try Data(text.utf8).write(to: folder.appending(path: "File\(number).swift"))
    }
    var times = Times()
    for _ in 0..<rounds {
      try time(&times) {
        try Measurement.require([mortal, "check", folder.path, "--no-cache", "--fail-on", "never"])
      }
    }
    return times.wall.median
  }

  // MARK: Measuring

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
