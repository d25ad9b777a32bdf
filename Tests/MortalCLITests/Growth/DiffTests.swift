import Foundation
import TestSupport
import Testing

@Suite(.enabled(if: RunningService.canBeLookedAt, "needs to trace")) struct DiffTests {
  private func diff(of scenario: String) throws -> MemoryReport {
    let service = try GrowingService(scenario, under: Preload.nothing)
    let (old, new) = try service.snapshotsOfARound()
    return try service.mortal("diff", old, new, "--format", "json").decoded(as: MemoryReport.self)
  }

  @Test(arguments: [
    ("sessions", "1,000 more × Session", "from Store.sessions"),
    ("letters", "Store.letters grew by", "from Store.letters"),
    ("callbacks", "Store.callbacks grew by", "from Store.callbacks"),
    ("payloads", "256 more × Data", "from Store.payloads"),
    ("carry", "Store.carry grew by", "Store.carry"),
    ("substrings", "100 more × String", "small slices pin large storage"),
    ("listeners", "Store.listeners grew by", "side table"),
  ])
  func aCauseIsOneEntryWithAllTheGrowth(scenario: String, message: String, fix: String) throws {
    let report = try diff(of: scenario)
    let entry = try #require(report.findings.first)
    #expect(report.findings.count == 1)
    #expect(entry.message.contains(message))
    #expect(entry.fix.contains(fix))
    #expect(try entry.bytes.isAbout(#require(report.change.liveBytes)))
  }

  @Test(arguments: [
    ("lost", "about 16 KB"), ("queue", "Dispatch queue"), ("children", "withDiscardingTaskGroup"),
    ("sleeps", "calls sleep in timeOut()"),
  ])
  func whatNoPropertyHoldsIsNamedToo(scenario: String, fix: String) throws {
    let report = try diff(of: scenario)
    #expect(report.findings.first?.fix.contains(fix) == true)
    #expect(report.findings.dropFirst().allSatisfy { $0.bytes * 10 < report.findings[0].bytes })
  }

  @Test func growthInsideTheElementsOfAGrowingCollectionIsACauseOfItsOwn() throws {
    let messages = try diff(of: "twoCauses").findings.map(\.message)
    #expect(messages.count == 2)
    #expect(messages.first?.contains("Session.history grew by") == true)
    #expect(messages.last?.contains("5 more × Session") == true)
  }

  @Test func eachPropertyOfANewSingletonIsACause() throws {
    let service = try GrowingService("twoProperties")
    let old = try service.service.snapshot()
    try service.work()
    let report = try service.mortal("diff", old, service.id, "--format", "json").decoded(
      as: MemoryReport.self)
    #expect(
      report.findings.map { $0.fix.firstMatch(of: /Store\.\w+/)?.output } == [
        "Store.sessions", "Store.letters",
      ])
  }

  @Test func theCachesOfDispatchAreNoGrowth() throws {
    #expect(try diff(of: "healthy").findings.map(\.message) == [])
  }

  @Test func freeMemoryAndDescriptorsComeFirst() throws {
    #expect(try diff(of: "descriptors").change.descriptors == ["socket": 20])
    let service = try GrowingService("freed")
    let old = try service.service.snapshot()
    try service.work()
    let text = try service.mortal("diff", old, service.id).output
    #expect(text.prefix { $0 != "×" }.contains(/\+[56]\.\d MB +free/))
  }

  @Test func snapshotsThatDoNotBelongTogetherGetAWarning() throws {
    let service = try GrowingService("sessions")
    let (old, new) = try service.snapshotsOfARound()
    let other = try Wall.snapshot
    #expect(
      try service.mortal("diff", new, old).output.hasPrefix(
        "warning: the snapshots are in the wrong order"))
    #expect(
      try service.mortal("diff", other, new).output.hasPrefix(
        "warning: these are two different programs"))
    #expect(try !service.mortal("diff", old, new).output.contains("warning"))
  }
}
