import Foundation
import TestSupport
import Testing

@Suite(.enabled(if: RunningService.canBeLookedAt, "needs to trace")) struct WatchTests {
  private func watch(_ scenario: String, rounds: Int = 4, options: [String] = []) throws -> (
    report: MemoryReport, status: Int32
  ) {
    let service = try GrowingService(scenario)
    let words = [
      "watch", service.id, "--between", service.load, "--rounds", "\(rounds)", "--format", "json",
    ]
    let result = try Child.run([Workspace.mortal] + words + options)
    return (try result.decoded(as: MemoryReport.self), result.status)
  }

  @Test(arguments: [
    ("sessions", "Store.sessions", 900_000), ("carry", "Store.carry", 100 << 10),
    ("mapped", "mapped by hand", 8 << 20),
  ])
  func whatKeepsGrowingComesFirstWithItsRate(scenario: String, holder: String, rate: Int) throws {
    let (report, status) = try watch(scenario, options: ["--max-growth", "64KB"])
    #expect(report.findings.count == 1)
    #expect(report.findings.first?.message.contains(holder) == true)
    #expect(report.findings.first?.bytesPerRound?.isAbout(rate) == true)
    #expect(status == 1)
  }

  @Test func growthWithinTheLimitPasses() throws {
    let (report, status) = try watch("letters", options: ["--max-growth", "1MB"])
    #expect(report.findings.count == 1)
    #expect(status == 0)
  }

  @Test func descriptorsThatPileUpAreReported() throws {
    #expect(
      try watch("descriptors").report.findings.map(\.message) == [
        "+20 a round: open descriptors (socket)"
      ])
  }

  @Test func aCacheThatIsFullHasLevelledOff() throws {
    let (report, status) = try watch("boundedCache", rounds: 6, options: ["--max-growth", "0"])
    #expect(report.findings.map(\.message) == [])
    #expect(report.watch?.levelledOff.map(\.holder) == ["Store.recent"])
    #expect(status == 0)
  }

  @Test func aLoadThatFailsEndsTheWatchWithItsStatus() throws {
    let service = try GrowingService("sessions")
    let result = try service.mortal("watch", service.id, "--between", "exit 7")
    #expect(result.errors.contains("exited with status 7"))
    #expect(result.status == 3)
  }

  /// The command's parent is `mortal`.
  @Test(arguments: [
    ("kill -INT $PPID", "the watch was interrupted"),
    ("kill -KILL SERVICE; while [ -e /proc/SERVICE/exe ]; do :; done", "the process ended"),
  ])
  func anEarlyEndReportsWhatThereIs(ending: String, note: String) throws {
    let service = try GrowingService("sessions")
    let tally = Workspace.newFolder().appending(path: "tally").path
    let load =
      "echo >> \(tally); if [ $(wc -l < \(tally)) -lt 4 ]; then \(service.load); else \(ending.replacing("SERVICE", with: service.id)); fi"
    let result = try service.mortal("watch", service.id, "--between", load)
    #expect(result.output.contains("a round: Store.sessions"))
    #expect(result.output.contains("\(note) after 3 rounds"))
    #expect(result.status == 0)
  }

  @Test func aProcessThatDiesPassesNoGate() throws {
    let service = try GrowingService("healthy")
    let tally = Workspace.newFolder().appending(path: "tally").path
    let ending = "kill -KILL \(service.id); while [ -e /proc/\(service.id)/exe ]; do :; done"
    let load = "echo >> \(tally); if [ $(wc -l < \(tally)) -eq 3 ]; then \(ending); fi"
    let result = try service.mortal("watch", service.id, "--between", load, "--max-growth", "1MB")
    #expect(result.output.contains("incomplete: the process ended after 2 rounds"))
    #expect(result.status == 2)
  }

  @Test func anIdleProcessHasNoGrowth() throws {
    let service = try GrowingService("sessions")
    let result = try service.mortal("watch", service.id, "--every", "10ms", "--rounds", "2")
    #expect(result.output.hasPrefix("mortal: no steady growth over 2 rounds"))
  }

  @Test(arguments: [
    (["--every", "5"], "a duration such as"), (["--max-growth", "lots"], "a size such as"),
    (["--rounds", "1"], "at least 2"), (["--every", "1s", "--between", "true"], "not both"),
  ])
  func aBadOptionIsNamed(options: [String], message: String) throws {
    let service = try GrowingService("sessions")
    let result = try Child.run([Workspace.mortal, "watch", service.id] + options)
    #expect(result.errors.contains(message))
    #expect(result.status == 2)
  }
}
