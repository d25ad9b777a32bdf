import Foundation
import TestSupport
import Testing

/// A running program whose agent takes samples.
@Suite(.enabled(if: RunningService.canBeLookedAt, "needs to trace")) struct SamplingTests {
  private func checkLostPages(in source: String) throws {
    let report = try JSONReport.answering("leaks", source)
    let finding = try #require(report.findings.first)
    let allocation = try #require(finding.allocations?.first)
    #expect(report.findings.map(\.confidence) == ["probable"])
    #expect(try finding.line == LosingProgram.line("line of the pages"))
    #expect(finding.count.isAbout(25_000))
    #expect(allocation.estimated)
    #expect(abs(allocation.bytes - finding.bytes) * 5 <= finding.bytes)
    #expect(report.notes == [])
  }

  @Test func samplesGiveTheTotalWithinAFifth() throws {
    let service = try LosingProgram.waiting()
    try checkLostPages(in: service.id)
    try checkLostPages(in: service.snapshot())
  }

  @Test(.enabled(if: Preload.isAtHand(Preload.jemalloc), "needs jemalloc"))
  func theSameUnderJemalloc() throws {
    let service = try LosingProgram.waiting(preloading: Preload.jemalloc)
    try withExtendedLifetime(service) { try checkLostPages(in: service.id) }
  }

  @Test(.enabled(if: Preload.isAtHand(Preload.jemalloc), "needs jemalloc"))
  func anAgentThatComesAfterTheAllocatorIsNoted() throws {
    let preload = Preload.command("\(Preload.jemalloc) \(try Fixture.agent())")
    let service = try RunningService(preload + LosingProgram.command(["-O"]) + ["wait"])
    let report = try withExtendedLifetime(service) { try JSONReport.answering("leaks", service.id) }
    #expect(report.notes.contains { $0.contains("unless it comes before libjemalloc") })
  }

  @Test func theSameWithTheAgentLinked() throws {
    let command = try LosingProgram.command(["-DLINKED"] + Fixture.linkingAgent())
    let service = try RunningService(command + ["wait"])
    try withExtendedLifetime(service) { try checkLostPages(in: service.id) }
  }

  @Test(.enabled(if: Workspace.isCI || Child.canRun("gdb", "--version"), "needs gdb"))
  func aCoreHasTheSamples() throws {
    let service = try LosingProgram.waiting()
    let core = Workspace.newFolder().appending(path: "core").path
    try #require(Child.run(["gcore", "-o", core, service.id]).status == 0)
    defer { try? FileManager.default.removeItem(atPath: "\(core).\(service.id)") }
    try checkLostPages(in: "\(core).\(service.id)")
  }

  @Test func atItsBoundTheAgentSamplesLessAndTheReportSaysSo() throws {
    let service = try GrowingService(
      "sparse", under: Preload.command(Fixture.agent()) + ["MORTAL_AGENT_MEGABYTES=1"])
    try service.work()
    let report = try JSONReport.answering("leaks", service.id)
    let finding = try #require(report.findings.first)
    #expect(report.notes.contains { $0.contains("reached its memory limit of 1.0 MB") })
    #expect(
      try abs(#require(finding.allocations?.first).bytes - finding.bytes) * 5 <= finding.bytes)
  }

  @Test func growthSaysWhereItWasAllocated() throws {
    let service = try GrowingService("payloads", under: Preload.command(Fixture.agent()))
    let (old, new) = try service.snapshotsOfARound()
    let place =
      /allocated: about \d+ blocks \([\d.]+ MB\) in filledBlock\(of:\) .*\n +called from payloads\(\)/
    #expect(try service.mortal("diff", old, new).output.contains(place))
    #expect(
      try service.mortal("watch", service.id, "--between", service.load, "--rounds", "2").output
        .contains(place))
    #expect(
      try service.mortal("diff", old, new, "--format", "html").output.contains(
        "Where the growth was allocated, estimated"))
  }

  @Test func theAgentsMemoryIsNotTheProgramsAndKeepsNothingAlive() throws {
    let service = try GrowingService("lost", under: Preload.command(Fixture.agent()))
    try service.work()
    let account = try service.mortal("census", service.id, "--format", "json").decoded(
      as: MemoryReport.Account.self)
    #expect(account["lostBlocks"]?.isAbout(8 << 20) == true)
    #expect(try #require(account["mappedByHand"]) < 200 << 10)
    #expect(try abs(#require(account["unexplained"])) * 50 < #require(account["resident"]))
  }

  @Test(.enabled(if: Workspace.isCI || Child.canRun("go", "version"), "needs Go"))
  func pprofShowsWhereMemoryWasAllocated() throws {
    let service = try LosingProgram.waiting()
    let file = Workspace.newFolder().appending(path: "heap.pprof").path
    try #require(
      Child.run([Workspace.mortal, "export", service.id, "--by", "allocation", "-o", file]).status
        == 0)
    let top = try Child.run(["go", "tool", "pprof", "-top", "-lines", file]).output
    let line = try LosingProgram.line("line of the pages")
    #expect(
      try top.contains(Regex(#"(9\d|100)[.\d]*%  Stacks.loseAndWait.* \S*Stacks.swift:\#(line)"#)),
      "\(top)")
  }

  @Test func aProfileOfAllocationsNeedsStacks() throws {
    let result = try Child.run([
      Workspace.mortal, "export", "Tests/Fixtures/Snapshots/version-1.snapshot", "--format",
      "pprof", "--by", "allocation",
    ])
    #expect(result.status == 2)
    #expect(result.errors.contains("has no allocation stacks"))
  }
}
