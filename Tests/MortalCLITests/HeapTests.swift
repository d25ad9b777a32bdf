import Foundation
import TestSupport
import Testing

/// Heaps that are large, scattered, busy or damaged.
@Suite struct HeapTests {
  private func report(_ scenario: String...) throws -> JSONReport {
    try JSONReport.of([Fixture.scenarios()] + scenario).report
  }

  @Test func aVeryLongLoopGivesAShortReport() throws {
    // A debug build of mortal would take half a minute for the longer loop.
    let length = Workspace.isPackaged ? 1_000_000 : 100_000
    let result = try Child.run([
      Workspace.mortal, "run", "--", Fixture.scenarios(), "ring", "\(length)",
    ])
    let written = length.formatted(.number.locale(Locale(identifier: "en_US")))
    #expect(result.errors.hasPrefix("error: 1 leaked cycle keeps \(written) objects"))
    #expect(result.errors.contains(".next  × \(written)"))
    #expect(result.errors.count < 1000)
  }

  /// A heap of this size is read by several threads, each of which numbers the types by itself.
  @Test func theSharesOfALargeHeapAreJoined() throws {
    let load = try Fixture.swift("Benchmarks/Workloads/Load.swift", ["-O"])
    let findings = try JSONReport.of([load, "300000", "1000", "watched"]).report.findings
    #expect(findings.map(\.count) == [1000] && findings.map(\.confidence) == ["proved"])
    #expect(findings.first?.retained.map(\.type).sorted() == ["App.Session", "closure context"])
  }

  @Test func everyArenaHeapAndMappedChunkIsWalked() throws {
    let report = try report("arenas")
    #expect(report.findings.map(\.rule) == ["cycle", "lost-memory"])
    #expect(report.findings.first?.count == 400)
    // A stale word may still point at a block or two of raw memory.
    #expect(report.findings.last?.count.isAbout(1900) == true)
    #expect(report.findings[0].retained.first { $0.type == "Swift.String" }?.count == 4)
    #expect(report.notes == [])
  }

  @Test(
    .enabled(if: Preload.isAtHand(Preload.jemalloc), "needs jemalloc"),
    arguments: ["freed", "arenas", "retain", "caches"])
  func jemallocGivesTheSameFindings(scenario: String) throws {
    func outline(_ report: JSONReport) -> [String] {
      // Each allocator rounds lost memory in its own way, and stale words vary its count.
      report.findings.map {
        $0.rule == "lost-memory" ? $0.rule : "\($0.fingerprint) \($0.confidence) \($0.count)"
      }.sorted()
    }
    let command = try Preload.command(Preload.jemalloc) + [Fixture.scenarios(), scenario]
    let other = try JSONReport.of(command).report
    #expect(other.complete)
    #expect(try outline(other) == outline(report(scenario)))
  }

  @Test func freedMemoryKeepsNothingAlive() throws {
    let findings = try report("freed").findings
    #expect(findings.map { "\($0.rule) \($0.count)" } == ["unreachable 60"])
  }

  @Test func anUnbalancedRetainIsUnreachable() throws {
    let findings = try report("retain").findings
    #expect(findings.map { [$0.rule, $0.confidence] } == [["unreachable", "probable"]])
    #expect(findings.flatMap(\.chain).map(\.holder) == ["App.Session"])
  }

  @Test func aLeakInsideTheToolchainIsLabelledAndFailsNothing() throws {
    let (report, result) = try JSONReport.of(
      [Fixture.scenarios(), "toolchain"], options: ["--fail-on", "suspect"])
    #expect(report.findings.map(\.toolchain) == [true])
    #expect(result.status == 0)
  }

  @Test func aLeakedTimerIsTheUsersConcernOnlyIfItKeepsTheirObject() throws {
    let findings = try report("timers").findings
    #expect(findings.map(\.toolchain) == [false, true])
    #expect(findings.map(\.count) == [3, 3])
    #expect(
      findings.first?.links == [
        "Foundation.Timer.fire", "closure in Poller.startStrongly(stores:).self",
      ])
  }

  @Test func aLeakedCacheGetsAdviceThatWorks() throws {
    let findings = try report("caches").findings
    #expect(findings.map(\.count) == [1])
    #expect(findings.first?.fix.contains("removeAllObjects()") == true)
  }

  @Test func threadsStoppedInMidChangeCauseNoFinding() throws {
    let script = "for run in $(seq 25); do \"$0\" churn; done"
    let (report, _) = try JSONReport.of(["sh", "-c", script, Fixture.scenarios()])
    #expect(report.programs.count == 25)
    #expect(report.findings.map(\.links) == [])
  }

  @Test(arguments: 1...12) func aDamagedHeapIsReadAsFarAsItCanBe(seed: Int) throws {
    let report = try report("damage", "\(seed)")
    #expect(report.findings.contains { $0.links == JSONReport.sessionLeak })
    #expect(report.gaps.contains { $0.contains("damaged") })
  }

  @Test(arguments: ["text", "json"]) func aReportHoldsNoneOfTheProgramsData(format: String) throws {
    let result = try Child.run([
      Workspace.mortal, "run", "--format", format, "--", Fixture.scenarios(), "secret",
    ])
    #expect(result.errors.contains("String") && !result.errors.contains("hunter2"))
  }
}
