import Foundation
import TestSupport
import Testing

/// The program in `Fixtures/Stacks`.
enum LosingProgram {
  static let source = "Tests/Fixtures/Stacks/Stacks.swift"

  static func command(_ flags: [String]) throws -> [String] {
    let library = try Fixture.c("frameless", ["-O2", "-fomit-frame-pointer", "-shared", "-fPIC"])
    return [try Fixture.swift(source, ["-g"] + flags), library]
  }

  /// Starts it with the agent, and has it lose 100 MB.
  static func waiting(under variables: [String] = [], preloading others: String = "") throws
    -> RunningService
  {
    let preload = "LD_PRELOAD=\(try Fixture.agent()) \(others)"
    return try RunningService(["env", preload] + variables + command(["-O"]) + ["wait"])
  }

  static func line(_ mark: String) throws -> Int {
    try #require(try Workspace.line(containing: mark, in: source))
  }
}

/// `mortal run --stacks`.
@Suite struct StackTests {
  private func check(flags: [String], preloading allocator: String?) throws {
    let command = try (allocator.map(Preload.command) ?? []) + LosingProgram.command(flags)
    let (report, result) = try JSONReport.of(
      command, options: ["--stacks"], environment: ["LD_PRELOAD": nil])
    let lost = report.findings.filter { $0.rule == "lost-memory" }
    let marks = ["of allocate", "of strdup", "of the library", "in the task"]
    #expect(
      try lost.compactMap(\.line).sorted() == marks.map { try LosingProgram.line("line " + $0) })
    #expect(lost.allSatisfy { $0.confidence == "probable" })
    // Stale words hide some blocks. jemalloc moves pointers in batches, so it can leave many.
    let counts = (allocator == nil ? 95 : 50)...100
    #expect(lost.map(\.count).allSatisfy(counts.contains), "\(lost.map(\.count))")
    #expect(lost.allSatisfy { $0.allocations?.map(\.bytes) == [$0.bytes] })

    let stacks = report.findings.compactMap { $0.allocations?.first?.frames }
    let inTask = try #require(stacks.first { $0.first?.function == "handle()" })
    #expect(inTask.prefix(2).map(\.function) == ["handle()", "serve()"])
    #expect(try inTask[1].line == LosingProgram.line("line of the await"))
    let inLibrary = try #require(stacks.first { $0.first?.function == "make_table" })
    #expect(
      inLibrary.prefix(3).map(\.function) == ["make_table", "frameless_open", "loseContext()"])
    #expect(inLibrary.prefix(3).map(\.author) == ["dependency", "dependency", "user"])
    let cycle = try #require(report.findings.first { $0.rule == "cycle" })
    #expect(
      try cycle.allocations?.first?.frames.first?.line == LosingProgram.line("line of the cycle"))

    #expect(
      result.output == "\(allocator ?? "none") none\n", "the program sees its own environment")
    #expect(report.notes == [])
  }

  @Test(arguments: [[], ["-O"]]) func lostMemoryHasTheLineThatAllocatedIt(flags: [String]) throws {
    try check(flags: flags, preloading: nil)
  }

  @Test(
    .enabled(if: Preload.isAtHand(Preload.jemalloc), "needs jemalloc"), arguments: [[], ["-O"]])
  func theSameUnderJemalloc(flags: [String]) throws {
    try check(flags: flags, preloading: Preload.jemalloc)
  }

  @Test func anAgentThatIsAlsoLinkedIsNoPartOfAStack() throws {
    try check(flags: ["-DLINKED"] + Fixture.linkingAgent(), preloading: nil)
  }

  @Test func theFramesOfAStrippedStaticBuildProveNothing() throws {
    let command = try LosingProgram.command(["-O", "-static-stdlib", "-Xlinker", "-s"])
    let report = try JSONReport.of(command, options: ["--stacks"]).report
    let firm = report.findings.filter { $0.rule == "lost-memory" && $0.confidence != "suspect" }
    #expect(firm.map { $0.allocations?.first?.frames.first?.function } == ["make_table"])
  }

  @Test func aNoteCountsAFewLostBlocksOfAnOptimisedBuild() throws {
    let command = try LosingProgram.command(["-O"]).prefix(1) + ["few"]
    let report = try JSONReport.of(Array(command), options: ["--stacks"]).report
    #expect(report.findings.isEmpty)
    #expect(
      report.notes.map { $0.contains(/nothing points at \d+ blocks of raw memory/) } == [true])
  }

  @Test func aSnapshotKeepsTheStacks() throws {
    let file = Workspace.newFolder().appending(path: "heap.snapshot").path
    let run = try Child.run(
      [Workspace.mortal, "run", "--stacks", "--snapshot", file, "--"] + LosingProgram.command([]))
    #expect(
      run.errors.contains(
        /allocated: \d+ blocks \(\d+ KB\) in loseContext\(\), through frameless_open/))
    #expect(try Child.run([Workspace.mortal, "leaks", file]).output == run.errors)
  }

  @Test func withoutTheOptionThereAreNoStacks() throws {
    let report = try JSONReport.of(Preload.nothing + LosingProgram.command([])).report
    #expect(report.findings.allSatisfy { $0.allocations == nil && $0.tests == nil })
    #expect(
      Set(report.findings.filter { $0.rule == "lost-memory" }.map(\.confidence)) == ["suspect"])
  }

  @Test func aBaselineThatWasMadeWithoutStacksKnowsTheSameBlocks() throws {
    let file = Workspace.newFolder().appending(path: "baseline.json").path
    let command = try ["--"] + LosingProgram.command([])
    try #require(
      Child.run([Workspace.mortal, "run", "--write-baseline", file] + command).status == 0)
    #expect(
      try Child.run([Workspace.mortal, "run", "--stacks", "--baseline", file] + command).status == 0
    )
  }

  @Test func aProgramThatIsNotSwiftDoesNotGetTheAgent() throws {
    let script = #"grep -c libmortal-agent /proc/$$/maps; exec "$@""#
    let command = try ["sh", "-c", script, "sh"] + LosingProgram.command([])
    let (report, result) = try JSONReport.of(
      command, options: ["--stacks"], environment: ["LD_PRELOAD": nil])
    #expect(result.output.hasPrefix("0\n"))
    #expect(report.findings.allSatisfy { $0.allocations?.isEmpty == false })
  }

  @Test(arguments: [[], ["MORTAL_AGENT_MEGABYTES=1"], ["TAKEN_OUT=", "MORTAL_AGENT_RUN=tests"]])
  func theAgentSurvivesARestlessProgram(variables: [String]) throws {
    let program = try Fixture.c("restless", ["-fno-builtin"])
    let result = try Child.run(Preload.command(Fixture.agent()) + variables + [program, "30"])
    #expect(result.output == "done\n", "\(result)")
  }
}
