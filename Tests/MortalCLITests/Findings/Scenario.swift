import Foundation
import TestSupport
import Testing

/// The program in `Fixtures/Findings`, which makes one fault for each of its arguments.
enum Scenario {
  static let builds = [["-g"], ["-g", "-O"]]

  static func program(_ flags: [String] = ["-g"]) throws -> String {
    try Fixture.swift("Tests/Fixtures/Findings", flags)
  }

  /// What `mortal run` finds that is the user's.
  static func findings(_ name: String, _ flags: [String] = ["-g"], options: [String] = []) throws
    -> [JSONReport.Finding]
  {
    try JSONReport.of([program(flags), name], options: options).report.findings.filter {
      !$0.toolchain
    }
  }

  static func text(_ name: String, _ flags: [String] = ["-g"], options: [String] = []) throws
    -> Child.Result
  {
    try Child.run([Workspace.mortal, "run"] + options + ["--", program(flags), name])
  }

  static func running(_ name: String, _ flags: [String] = ["-g"]) throws -> RunningService {
    try RunningService([program(flags), name])
  }
}

extension JSONReport.Finding {
  var verdict: String { "\(count) \(rule) \(confidence)" }

  /// The text of the line that it leads with.
  var sourceLine: String {
    get throws {
      let lines = try Workspace.text(of: #require(file)).components(separatedBy: "\n")
      return lines[try #require(line) - 1]
    }
  }
}
