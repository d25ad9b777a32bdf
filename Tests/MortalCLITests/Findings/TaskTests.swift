import Foundation
import TestSupport
import Testing

@Suite struct TaskTests {
  @Test(
    arguments: [
      ("ownerless", "50 task-pile suspect", "cancel it in deinit"),
      ("groupOfListeners", "30 task-pile suspect", "only the cancellation of their group"),
      ("undrainedGroup", "500 task-pile suspect", "withDiscardingTaskGroup"),
      ("lostAsyncLet", "1 stuck-task probable", "stuck in forgetReply()"),
      ("asyncLet", "1 stuck-task probable", "the only object that can resume it"),
    ], Scenario.builds)
  func aFaultIsOneFinding(fault: (scenario: String, verdict: String, fix: String), flags: [String])
    throws
  {
    let findings = try Scenario.findings(fault.scenario, flags)
    #expect(findings.map(\.verdict) == [fault.verdict])
    #expect(findings.first?.fix.contains(fault.fix) == true)
  }

  @Test(arguments: Scenario.builds) func aCancelledTaskIsNotToBeCancelled(flags: [String]) throws {
    let findings = try Scenario.findings("cancelled", flags)
    #expect(findings.map(\.verdict).sorted() == ["10 lingering suspect", "10 task-pile suspect"])
    #expect(findings.map(\.chain.first?.state) == ["cancelled", "cancelled"])
    #expect(findings.allSatisfy { $0.fix.contains("withTaskCancellationHandler") })
  }

  @Test(arguments: Scenario.builds) func twoTasksThatKeepOneObjectGetTheSameFix(flags: [String])
    throws
  {
    let findings = try Scenario.findings("twoWaits", flags)
    #expect(findings.compactMap(\.links.last).sorted() == ["App.Panel.reader", "App.Panel.writer"])
    #expect(Set(findings.map(\.fix)).count == 1)
  }

  @Test(.enabled(if: RunningService.canBeLookedAt, "needs to trace")) func anAsyncLetIsListed()
    throws
  {
    let service = try Scenario.running("lostAsyncLet")
    let groups = try JSONReport.answering("tasks", service.id).findings
    #expect(
      groups.map(\.chain[0].holder) == [
        "a task suspended in lostAsyncLet()", "an async let suspended in forgetReply()",
      ])
  }

  @Test(arguments: ["idleConnections", "slowConsumer"], Scenario.builds) func healthyWorkIsNoPile(
    scenario: String, flags: [String]
  ) throws {
    #expect(try Scenario.findings(scenario, flags).map(\.verdict) == [])
  }

  @Test(.enabled(if: RunningService.canBeLookedAt, "needs to trace"), arguments: Scenario.builds)
  func tasksAreListedByStateAndStack(flags: [String]) throws {
    let service = try Scenario.running("callers", flags)
    for source in [service.id, try service.snapshot()] {
      let groups = try JSONReport.answering("tasks", source).findings.map { group in
        let caller = group.chain[0].stack?.map(\.function).first { $0.hasPrefix("load") }
        return "\(group.count) \(group.chain[0].state ?? "") \(caller ?? "")"
      }
      #expect(
        groups.sorted() == [
          "1 cancelled loadOrders()", "1 waiting ", "2 waiting loadOrders()", "500 finished ",
          "6 waiting loadUser()",
        ])
    }
    let result = try Child.run([Workspace.mortal, "tasks", service.id])
    #expect(result.output.contains("mortal: 510 tasks in 5 groups"))
    #expect(result.status == 0)
  }
}
