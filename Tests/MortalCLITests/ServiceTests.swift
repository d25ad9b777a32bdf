import Foundation
import TestSupport
import Testing

/// Looks into a program that keeps running.
@Suite(.enabled(if: RunningService.canBeLookedAt, "needs root, or kernel.yama.ptrace_scope at 0"))
struct ServiceTests {
  private static let hasGcore = (try? Child.run(["gdb", "--version"]))?.status == 0

  private func mortal(_ words: String...) throws -> Child.Result {
    try Child.run([Workspace.mortal] + words)
  }

  /// The cases whose finding is not the one that they expect.
  private func surprises(in report: JSONReport, from output: String) -> [String] {
    let cases = report.cases(in: output)
    #expect(cases.count > 20)
    return cases.filter {
      $0.expected == "doubtful"
        ? $0.finding?.confidence != "suspect" : ($0.finding?.rule ?? "innocent") != $0.expected
    }.map {
      "\($0.name): \($0.finding?.rule ?? "nothing")"
    }
  }

  @Test(arguments: [["-g"], ["-g", "-O"]]) func eachHolderGetsItsRule(flags: [String]) throws {
    let service = try RunningService(flags: flags)
    let report = try JSONReport.answering("leaks", service.id)
    #expect(surprises(in: report, from: service.child.output) == [])
    let firm = report.findings.filter { $0.confidence != "suspect" }.map(\.rule).sorted()
    #expect(firm == ["dangling", "dangling", "stuck-task", "stuck-task", "stuck-task"])
    let holders = Set(report.findings.compactMap(\.chain.first?.holder))
    let expected = [
      "a repeating timer", "asyncAfter", "a dispatch source (read)",
      "an observer of didSaveTheWholeDocument",
      "a task suspended in Session.pump(_:)", "a task suspended in Session.poll()", "App.Pupil",
      "App.Control",
    ]
    #expect(expected.filter { !holders.contains($0) } == [])
    let line = try Workspace.line(
      containing: "The line of the await", in: "Tests/Fixtures/Holders/Service.swift")
    #expect(report.findings.contains { $0.rule == "stuck-task" && $0.chain[0].line == line })
    try service.grow()
  }

  @Test(
    .enabled(if: Preload.isAtHand(Preload.jemalloc), "needs jemalloc"), arguments: [false, true])
  func eachHolderGetsItsRuleInTheBuildThatServersShip(isStripped: Bool) throws {
    let program = try Fixture.shipped("Tests/Fixtures/Holders", isStripped: isStripped)
    let service = try RunningService(Preload.command(Preload.jemalloc) + [program])
    let report = try JSONReport.answering("leaks", service.id)
    #expect(surprises(in: report, from: service.child.output) == [])
    let firm = report.findings.filter { $0.confidence != "suspect" }
    #expect(Set(firm.map(\.rule)) == ["dangling", "stuck-task"])
  }

  @Test func aLookDoesNotInterruptASystemCall() throws {
    let child = try Child([Fixture.scenarios(), "end", "receive"])
    let id = try child.waitUntilReady()
    try child.waitUntilAsleep()
    #expect(try mortal("census", "\(id)").status == 0)
    child.finishInput(with: "!")
    #expect(try child.wait().output.hasSuffix("received\n"))
  }

  @Test func atExitADanglingReferenceIsOnlySuspect() throws {
    let file = Workspace.newFolder().appending(path: "exit.snapshot").path
    let (report, result) = try JSONReport.of(
      [RunningService.program()], options: ["--snapshot", file])
    #expect(
      report.findings.filter { $0.rule == "dangling" }.map(\.confidence) == [
        "suspect", "suspect", "suspect",
      ])
    let firm = report.cases(in: result.output).filter {
      ($0.finding?.confidence ?? "suspect") != "suspect"
    }
    #expect(firm.map(\.expected) == ["stuck-task", "stuck-task", "stuck-task", "doubtful"])
    #expect(
      try JSONReport.answering("leaks", file).findings.map(\.fingerprint)
        == report.findings.map(\.fingerprint))
  }

  @Test func censusWhyAndDiffFindWhatGrows() throws {
    let service = try RunningService()
    try service.grow()
    let old = try service.snapshot()
    for _ in 0..<3 { try service.grow() }
    let new = try service.snapshot()

    let growth = try JSONReport.answering("diff", old, new).findings
    #expect(
      growth.prefix(2).map(\.links) == [
        ["static App.Registry.log."], ["static App.Registry.sessions."],
      ])
    #expect(growth.dropFirst().first?.count == 300)
    #expect(try mortal("diff", new, new).output.hasPrefix("mortal: no growth"))
    #expect(
      try mortal("diff", old, new).status == 0
        && mortal("diff", old, new, "--fail-on", "suspect").status == 1)

    let paths = try JSONReport.answering("why", "Session", new).findings
    #expect(paths.first?.count == 401 && paths.first?.links == ["static App.Registry.sessions."])
    struct Census: Decodable {
      struct Row: Decodable {
        let type: String
        let count, bytes, retainedBytes: Int
      }
      let types: [Row]
      let memory: [String: Int]
    }
    let census = try JSONDecoder().decode(
      Census.self, from: Data(mortal("census", new, "--format", "json").output.utf8))
    let sessions = try #require(census.types.first { $0.type == "App.Session" })
    #expect(
      sessions.count == paths.reduce(0) { $0 + $1.count }
        && sessions.retainedBytes > sessions.bytes + 400 * 64)
    let objects = census.types.filter { $0.type != "Swift.Task" }.reduce(0) { $0 + $1.bytes }
    #expect(census.memory["swiftObjects"]?.isAbout(objects) == true)
    #expect(census.memory["free"] ?? 0 > 0)
    #expect(try mortal("why", "sesion", new).errors.contains("Did you mean 'Session'?"))
  }

  @Test(.enabled(if: hasGcore || Workspace.isCI))
  func aProcessItsCoreAndItsSnapshotAgreeAndKeepSecrets() throws {
    let folder = Workspace.newFolder()
    let program = folder.appending(path: "App").path
    try FileManager.default.copyItem(atPath: RunningService.program(), toPath: program)
    let service = try RunningService([program])
    try service.grow()
    let core = folder.appending(path: "core").path
    try #require(try Child.run(["gcore", "-o", core, service.id]).status == 0)
    let sources = [service.id, "\(core).\(service.id)", try service.snapshot()]
    defer { try? FileManager.default.removeItem(atPath: sources[1]) }

    let fingerprints = try sources.map {
      try JSONReport.answering("leaks", $0).findings.map(\.fingerprint)
    }
    #expect(
      fingerprints[0].count >= 10 && fingerprints[1] == fingerprints[0]
        && fingerprints[2] == fingerprints[0])
    let texts = try [
      mortal("leaks", service.id), mortal("census", service.id),
      mortal("why", "String", service.id),
    ].map(\.output)
    for text in texts + [
      String(decoding: try Data(contentsOf: URL(filePath: sources[2])), as: UTF8.self)
    ] {
      #expect(text.contains("Session") && !text.contains(RunningService.secret))
    }

    // A running process keeps its old binary, and a core does not.
    try FileManager.default.removeItem(atPath: program)
    #expect(try mortal("leaks", sources[1]).errors.contains("\(program) is missing"))
    try FileManager.default.copyItem(atPath: Fixture.scenarios(), toPath: program)
    #expect(try mortal("leaks", sources[1]).errors.contains("\(program) has been rebuilt"))
    let replaced = try JSONReport.answering("leaks", service.id).findings
    #expect(replaced.map(\.fingerprint) == fingerprints[0] && replaced.contains { $0.line != nil })
    truncate(sources[1], 1 << 20)
    #expect(try mortal("leaks", sources[1]).errors.contains("the core file is truncated"))
  }

  @Test(arguments: [false, true]) func theServiceRunsOnWhenMortalIsKilled(hasAgent: Bool) throws {
    let preload = try hasAgent ? Preload.command(Fixture.agent()) : []
    let service = try RunningService(preload + [RunningService.program()])
    for round in 0..<20 {
      let looker = try Child([Workspace.mortal, "leaks", service.id])
      usleep(UInt32(round * 2000))
      kill(looker.id, SIGKILL)
      _ = try looker.wait()
      try service.grow()
    }
  }

  @Test func whatCannotBeLookedAtIsNamed() throws {
    let service = try RunningService()
    let sleeper = try Child(["sleep", "1000"])
    try sleeper.waitUntilAsleep()
    let snapshot = try service.snapshot()
    var bytes = try Data(contentsOf: URL(filePath: snapshot))
    try bytes.dropLast(9).write(to: URL(filePath: snapshot + ".short"))
    bytes[8] = 9
    try bytes.write(to: URL(filePath: snapshot + ".new"))
    let results = try [
      (mortal("leaks", "2147483000"), "no such process"),
      (mortal("leaks", "\(sleeper.id)"), "not a Swift process"),
      (mortal("leaks", "README.md"), "neither a core file nor a snapshot"),
      (mortal("census", "missing"), "no such file"),
      (mortal("leaks", Workspace.mortal), "not a core file"),
      (mortal("leaks", snapshot + ".short"), "truncated or damaged"),
      (mortal("leaks", snapshot + ".new"), "needs a newer mortal"),
      (mortal("why", "Session"), "missing <source>"),
      (mortal("snapshot", service.id), "missing '-o, --output <file>'"),
      (mortal("leaks", snapshot, "-o", snapshot), "would replace"),
    ]
    for (result, words) in results {
      #expect(result.status == 2 && result.errors.contains(words) && result.output == "")
    }
  }

  @Test func aProcessThatIsTracedOrHasEndedIsNamed() throws {
    let traced = try RunningService([Workspace.mortal, "run", "--", RunningService.program()])
    #expect(
      try mortal("leaks", traced.id).errors.contains("process \(traced.child.id) is tracing it"))

    let service = try RunningService()
    kill(service.child.id, SIGKILL)
    try eventually("every thread has ended") {
      let threads = try? FileManager.default.contentsOfDirectory(atPath: "/proc/\(service.id)/task")
      return threads?.count == 1 && state(ofProcess: service.child.id) == "Z"
    }
    let result = try mortal("leaks", service.id)
    #expect(result.status == 2)
    #expect(result.errors.contains("it exited before it could be read"))
  }

  @Test(arguments: [1, 2, 3]) func aStoredSnapshotGivesTheSameAnswers(version: Int) throws {
    let file = "Tests/Fixtures/Snapshots/version-\(version).snapshot"
    let report = try JSONReport.answering("leaks", file)
    #expect(
      report.findings.map(\.fingerprint).sorted().joined(separator: "\n") + "\n"
        == (try Workspace.text(of: "Tests/Fixtures/Snapshots/version-1.txt")))
    #expect(
      report.findings.contains {
        $0.links.last == "closure in makeLingeringObjects().session" && $0.line != nil
      })
    #expect(try JSONReport.answering("why", "Session", file).findings.first?.count == 101)
  }

  /// It is of `Fixtures/Holders`, built with Swift 6.2.3 and read on an arm64 kernel.
  @Test func aSnapshotFromArm64Opens() throws {
    let report = try JSONReport.answering("leaks", "Tests/Fixtures/Snapshots/arm64.snapshot")
    let stuck = report.findings.filter { $0.rule == "stuck-task" }
    #expect(report.complete)
    #expect(report.findings.count == 13)
    #expect(stuck.compactMap(\.line).sorted() == [7, 15, 20])
    let onX8664 = try Workspace.text(of: "Tests/Fixtures/Snapshots/version-1.txt")
    #expect(stuck.allSatisfy { onX8664.contains($0.fingerprint) })
  }

  @Test(arguments: [("swept", "allocator"), ("static", "tasks")])
  func aSnapshotOfVersion1ThatWasTakenBlindIsIncomplete(name: String, missing: String) throws {
    let result = try mortal("leaks", "Tests/Fixtures/Snapshots/version-1-\(name).snapshot")
    #expect(result.status == 2)
    #expect(result.output.contains("could not read its \(missing)"))
    #expect(result.output.contains("50 leaked cycles"))
  }

  @Test(
    .enabled(if: Workspace.hasSharedCases || Workspace.isCI, "needs the shared cases"),
    .enabled(if: Preload.isAtHand(Preload.jemalloc), "needs jemalloc"),
    arguments: [[], Preload.command(Preload.jemalloc)])
  func threadsInMidChangeCauseNoFinding(allocator: [String]) throws {
    let churn = try Child(allocator + [Fixture.swift("../shared/cases/churn.swift", ["-O"])])
    try eventually("it is ready") { churn.output.contains("READY") }
    for _ in 0..<10 { #expect(try mortal("leaks", "\(churn.id)").status == 0) }
  }
}
