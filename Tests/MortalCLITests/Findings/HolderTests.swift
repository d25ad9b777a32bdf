import Foundation
import TestSupport
import Testing

@Suite(.enabled(if: RunningService.canBeLookedAt, "needs to trace")) struct HolderTests {
  @Test(arguments: Scenario.builds) func pendingWorkOfAnyKindMakesACycleSuspect(flags: [String])
    throws
  {
    let service = try Scenario.running("queuedWork", flags)
    #expect(
      try JSONReport.answering("leaks", service.id).findings.map(\.verdict) == ["4 cycle suspect"])
  }

  @Test(arguments: Scenario.builds) func aWeakCaptureInAGlobalChangesNothing(flags: [String]) throws
  {
    let service = try Scenario.running("weakInAGlobal", flags)
    #expect(
      try JSONReport.answering("leaks", service.id).findings.map(\.verdict) == ["1 cycle proved"])
  }

  @Test func whyShowsEveryHolderOfATypeOrAnAddress() throws {
    let service = try Scenario.running("holders")
    let address = try #require(service.child.output.firstMatch(of: /address (\w+)/)?.1)
    for subject in ["Upload", String(address)] {
      let findings = try JSONReport.answering("why", subject, service.id).findings
      let changes = findings.flatMap { [$0.changes] + $0.otherChains.compactMap(\.changes) }.map {
        "\($0[0].action) \($0[0].subject ?? "")"
      }
      #expect(
        changes == ["clear Audit.latest", "captureWeakly upload", "removeElement Audit.receipts"])
    }
  }

  @Test(arguments: [("0x10", "no live block at 0x10"), ("0xZ", "'0xZ' is not an address")])
  func whyRefusesAnAddressOfNothing(address: String, message: String) throws {
    let service = try Scenario.running("holders")
    let result = try Child.run([Workspace.mortal, "why", address, service.id])
    #expect(result.errors.contains(message))
    #expect(result.status == 2)
  }

  @Test func aStreamThatNobodyReadsGetsABufferingPolicy() throws {
    let service = try Scenario.running("backlog")
    let findings = try JSONReport.answering("why", "Event", service.id).findings
    #expect(findings.map { $0.fix.contains("bufferingPolicy") } == [true])
  }

  @Test func aLongPathLosesOnlyTheLinksThatItRepeats() throws {
    let service = try Scenario.running("longPath")
    let findings = try JSONReport.answering("why", "Stamp", service.id).findings
    #expect(
      findings.flatMap(\.chain).dropFirst().map(\.via) == Array(repeating: "content", count: 15) + [
        "next"
      ])
    let text = try Child.run([Workspace.mortal, "why", "Stamp", service.id]).output
    #expect(text.contains(".next  × 100"))
    #expect(text.contains("the path has 116 links"))
  }
}
