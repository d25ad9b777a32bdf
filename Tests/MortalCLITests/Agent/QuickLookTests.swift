import Foundation
import TestSupport
import Testing

/// The fork that the agent makes for a look.
@Suite(.enabled(if: RunningService.canBeLookedAt, "needs to trace")) struct QuickLookTests {
  private func text(at path: String) -> String {
    String(
      decoding: (try? FileHandle(forReadingAtPath: path)?.readToEnd()) ?? Data(), as: UTF8.self)
  }

  private func children(of process: String) -> [pid_t] {
    let threads =
      (try? FileManager.default.contentsOfDirectory(atPath: "/proc/\(process)/task")) ?? []
    return threads.flatMap {
      text(at: "/proc/\(process)/task/\($0)/children").split(separator: " ")
    }.compactMap { pid_t($0) }
  }

  /// Starts a watch, and holds it still at a moment at which it has a copy.
  private func holdLook(at service: RunningService) throws -> (mortal: Child, copy: pid_t) {
    let mortal = try Child([Workspace.mortal, "watch", service.id, "--every", "1ms"])
    var copy: pid_t?
    try eventually("mortal holds a copy") {
      kill(mortal.id, SIGSTOP)
      while state(ofProcess: mortal.id) != "T" { usleep(1000) }
      copy = children(of: service.id).first { state(ofProcess: $0) == "t" }
      if copy == nil { kill(mortal.id, SIGCONT) }
      usleep(10_000)
      return copy != nil
    }
    return (mortal, try #require(copy))
  }

  @Test func theCopyHoldsNothingOpenAndEndsWithMortal() throws {
    let service = try LosingProgram.waiting()
    let (mortal, copy) = try holdLook(at: service)
    #expect(try FileManager.default.contentsOfDirectory(atPath: "/proc/\(copy)/fd") == [])
    #expect(text(at: "/proc/\(copy)/oom_score_adj") == "1000\n")
    #expect(text(at: "/proc/\(service.id)/status").contains("TracerPid:\t0\n"))

    kill(mortal.id, SIGKILL)
    try eventually("the copy ends") { state(ofProcess: copy) == "Z" }
    #expect(try JSONReport.answering("leaks", service.id).findings.count == 1)
    #expect(children(of: service.id) == [])
    service.child.finishInput()
    #expect(try service.child.wait().status == 0)
  }

  @Test func aQuickLookFindsWhatAnOrdinaryOneDoes() throws {
    let plain = try RunningService()
    let withAgent = try RunningService(
      Preload.command(Fixture.agent()) + [RunningService.program()])
    let reports = try [plain, withAgent].map { try JSONReport.answering("leaks", $0.id) }
    #expect(reports[0].findings.count > 10)
    #expect(
      Set(reports[1].findings.map(\.fingerprint)) == Set(reports[0].findings.map(\.fingerprint)))
    #expect(children(of: withAgent.id) == [])
    try withAgent.grow()
  }

  @Test(.enabled(if: Workspace.hasSharedCases, "needs the shared cases"))
  func looksAtThreadsThatMakeAndBreakCyclesFindNothing() throws {
    let churn = try Fixture.swift(Workspace.sharedCases.appending(path: "churn.swift").path, ["-g"])
    let child = try Child(Preload.command(Fixture.agent()) + [churn])
    try eventually("the program is ready") { child.output.contains("\n") }
    for _ in 0..<5 {
      #expect(try JSONReport.answering("leaks", String(child.id)).findings.map(\.rule) == [])
    }
  }
}
