import Foundation
import TestSupport
import Testing

/// The program in `Fixtures/Growth`, which does a round of work when it is asked to.
struct GrowingService {
  let service: RunningService
  /// A command of the shell that has it do one round, and waits for that.
  let load: String

  var id: String { service.id }

  /// - Parameter prefix: What to start it with, such as another allocator.
  init(_ scenario: String, under prefix: [String] = []) throws {
    let pipe = Workspace.newFolder().appending(path: "pipe").path
    try #require(mkfifo(pipe, 0o600) == 0)
    let program = try Fixture.swift("Tests/Fixtures/Growth", ["-g", "-O"])
    service = try RunningService(prefix + [program, scenario, pipe])
    load = "kill -USR1 \(service.id) && cat '\(pipe)'"
  }

  func work() throws {
    try #require(Child.run(["/bin/sh", "-c", load]).status == 0)
    try service.child.waitUntilAsleep()
  }

  /// Snapshots from before and after its second round.
  func snapshotsOfARound() throws -> (old: String, new: String) {
    try work()
    let old = try service.snapshot()
    try work()
    return (old, try service.snapshot())
  }

  func mortal(_ words: String...) throws -> Child.Result {
    try Child.run([Workspace.mortal] + words)
  }
}

/// The parts of the JSON of `census`, `diff` and `watch` that are about memory.
struct MemoryReport: Decodable {
  struct Account: Decodable {
    let memory: [String: Int?]
    let liveBytes: Int?
    let threads: Int?
    let descriptors: [String: Int]?

    subscript(part: String) -> Int? { memory[part] ?? nil }
  }

  struct Entry: Decodable {
    let message: String
    let fix: String
    let bytes: Int
    let bytesPerRound: Int?
  }

  struct Watch: Decodable {
    struct Plateau: Decodable {
      let holder: String
    }

    let rounds: Int
    let levelledOff: [Plateau]
  }

  let findings: [Entry]
  let change: Account
  let watch: Watch?
  let notes: [String]
}

extension Child.Result {
  func decoded<Value: Decodable>(as type: Value.Type) throws -> Value {
    try #require(!output.isEmpty, "\(errors)")
    return try JSONDecoder().decode(type, from: Data(output.utf8))
  }
}

extension Int {
  /// Whether it is within a twentieth of an amount.
  func isAbout(_ amount: Int) -> Bool { abs(self - amount) * 20 <= amount }
}
