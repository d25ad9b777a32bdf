import Foundation

/// One run of a command, from its start until it and its children have ended.
struct Measurement {
  struct Failure: Error, CustomStringConvertible {
    let description: String
  }

  let seconds: Double
  let succeeded: Bool
  /// What it wrote to either stream.
  let output: String

  init(of command: [String], in directory: URL? = nil) throws {
    let process = Process()
    let pipe = Pipe()
    let ended = DispatchSemaphore(value: 0)
    process.executableURL = URL(filePath: "/usr/bin/env")
    process.arguments = command
    process.currentDirectoryURL = directory
    process.standardOutput = pipe
    process.standardError = pipe
    // `waitUntilExit` polls, which would add up to 50 ms.
    process.terminationHandler = { _ in ended.signal() }

    let start = ContinuousClock.now
    try process.run()
    let data = try pipe.fileHandleForReading.readToEnd()
    ended.wait()
    seconds = start.duration(to: .now) / .seconds(1)
    succeeded = process.terminationStatus == 0
    output = String(decoding: data ?? Data(), as: UTF8.self)
  }

  /// Runs a command that has to succeed, and returns what it wrote.
  @discardableResult
  static func require(_ command: [String], in directory: URL? = nil) throws -> String {
    let run = try Measurement(of: command, in: directory)
    guard run.succeeded else {
      throw Failure(description: "\(command.joined(separator: " ")) failed:\n\(run.output)")
    }
    return run.output
  }
}

extension [Double] {
  /// The middle value of an odd number of runs.
  var median: Double { sorted()[count / 2] }
}
