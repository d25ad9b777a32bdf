import Foundation
import TestSupport
import Testing

/// What `mortal run --format json --addresses` wrote, read as any other program would read it.
struct JSONReport: Decodable {
  struct Link: Decodable {
    var holder, via: String
    var file: String?
    var line: Int?
    var author: String
    var state: String?
    var stack: [Frame]?
    var parent: Frame?
  }

  struct Frame: Decodable {
    var function, author: String
    var file: String?
    var line: Int?
  }

  struct Allocation: Decodable {
    var count, bytes: Int
    var estimated: Bool
    var frames: [Frame]
  }

  struct Change: Decodable, Hashable {
    var action: String
    var subject, file: String?
    var line: Int?
  }

  struct OtherChain: Decodable {
    var chain: [Link]
    var changes: [Change]?
  }

  struct Retained: Decodable {
    var type: String
    var count: Int
  }

  struct Finding: Decodable {
    var rule, confidence, fingerprint, fix: String
    var count, bytes: Int
    var file: String?
    var line: Int?
    var chain: [Link]
    var changes: [Change]
    var otherChains, similarChains: [OtherChain]
    var retained: [Retained]
    var addresses: [String]
    var toolchain: Bool
    var allocations: [Allocation]?
    var tests: [String]?

    /// As in `App.Session.onEvent`, for each link.
    var links: [String] { chain.map { "\($0.holder).\($0.via)" } }
  }

  struct Program: Decodable {
    var name: String
    var objects: Int
  }

  var findings: [Finding]
  var programs: [Program]
  var complete: Bool
  var gaps, notes, errors: [String]

  static let sessionLeak = ["App.Session.onEvent", "closure in Session.start().self"]

  /// Runs a command under mortal.
  ///
  /// - Parameter readyWord: What the command prints before it waits for its input to end. It is
  ///   then given the time that its other threads need.
  static func of(
    _ command: [String], options: [String] = [], environment: [String: String?] = [:],
    directory: URL = Workspace.package, readyWord: String? = nil
  ) throws -> (report: JSONReport, result: Child.Result) {
    let file = Workspace.newFolder().appending(path: "report.json")
    let mortal = [Workspace.mortal, "run", "--format", "json", "--addresses", "-o", file.path]
    let child = try Child(
      mortal + options + ["--"] + command, environment: environment, directory: directory)
    if let readyWord {
      try eventually("the program is ready") { child.output.contains(readyWord) }
      try child.waitUntilAsleep()
    }
    child.finishInput()
    let result = try child.wait()
    let data = try #require(
      try? Data(contentsOf: file), "status \(result.status): \(result.errors)")
    return (try JSONDecoder().decode(JSONReport.self, from: data), result)
  }

  /// The cases that a program printed as `CASE name address expectation`, with what became of each.
  func cases(in output: String) -> [(name: String, expected: String, finding: Finding?)] {
    output.split(separator: "\n").map { $0.split(separator: " ").map(String.init) }
      .filter { $0.first == "CASE" }.map { words in
        let address = words[2].hasPrefix("0x") ? words[2] : "0x" + words[2]
        return (words[1], words[3], findings.first { $0.addresses.contains(address) })
      }
  }
}
