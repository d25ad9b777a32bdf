import Foundation
import TestSupport
import Testing

/// The program in `Fixtures/Holders`, started and ready to be looked at.
struct RunningService {
  static let secret = "correct-horse-battery"

  /// Yama's usual setting lets only a process's ancestors, or root, trace it.
  static var canBeLookedAt: Bool {
    let scope = FileHandle(forReadingAtPath: "/proc/sys/kernel/yama/ptrace_scope")?.availableData
    return geteuid() == 0 || scope?.first ?? UInt8(ascii: "0") == UInt8(ascii: "0")
  }

  let child: Child
  let id: String

  init(_ command: [String]) throws {
    child = try Child(command + [Self.secret])
    id = String(try child.waitUntilReady())
    try child.waitUntilAsleep()
  }

  init(flags: [String] = ["-g"]) throws { try self.init([Self.program(flags)]) }

  static func program(_ flags: [String] = ["-g"]) throws -> String {
    try Fixture.swift("Tests/Fixtures/Holders", flags)
  }

  /// Adds 100 sessions to a global, and proves that the service still runs.
  func grow() throws {
    let length = child.output.count
    child.send("\n")
    try eventually("the service grows") { child.output.count > length }
    try child.waitUntilAsleep()
  }

  func snapshot() throws -> String {
    let path = Workspace.newFolder().appending(path: "heap.snapshot").path
    try #require(try Child.run([Workspace.mortal, "snapshot", id, "--output", path]).status == 0)
    return path
  }
}

extension JSONReport {
  /// Runs a command that looks at a process, a core or a snapshot.
  static func answering(_ words: String...) throws -> JSONReport {
    let result = try Child.run([Workspace.mortal] + words + ["--format", "json", "--addresses"])
    try #require(result.status < 2, "\(result.errors)")
    return try JSONDecoder().decode(JSONReport.self, from: Data(result.output.utf8))
  }
}
