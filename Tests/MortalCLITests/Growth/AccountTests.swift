import Foundation
import TestSupport
import Testing

/// Every resident byte is in one part.
@Suite(.enabled(if: RunningService.canBeLookedAt, "needs to trace")) struct AccountTests {
  private static let planted = [
    ("payloads", "buffers", 8 << 20), ("lost", "lostBlocks", 8 << 20),
    ("mapped", "mappedByHand", 8 << 20),
    ("substrings", "swiftObjects", 2_000_000), ("largeFrames", "tasks", 8 << 20),
    ("deepStacks", "stacks", 8 << 20), ("linkedBlocks", "otherBlocks", 8 << 20),
    ("mappedFile", "mappedFiles", 8 << 20),
  ]
  /// A side table takes 32 bytes, and glibc adds 16. jemalloc gives free pages back when it likes.
  private static let underGlibc = [
    ("listeners", "runtime", 48 * 10_000), ("holes", "free", 8 << 20),
  ]
  private static let underJemalloc = [("listeners", "runtime", 32 * 10_000)]

  private func census(of service: GrowingService) throws -> MemoryReport.Account {
    try service.mortal("census", service.id, "--format", "json").decoded(
      as: MemoryReport.Account.self)
  }

  private func check(_ scenario: String, part: String, bytes: Int, under prefix: [String]) throws {
    let service = try GrowingService(scenario, under: prefix)
    try service.work()
    let before = try #require(census(of: service)[part])
    try service.work()
    let account = try census(of: service)
    let resident = try #require(account["resident"])
    #expect(try (#require(account[part]) - before).isAbout(bytes))
    #expect(account.memory.values.reduce(0) { $0 + ($1 ?? 0) } == 2 * resident)
    #expect(try abs(#require(account["unexplained"])) * 50 < resident)
  }

  @Test(arguments: planted + underGlibc) func aPartHasWhatWasPlanted(
    scenario: String, part: String, bytes: Int
  )
    throws
  {
    try check(scenario, part: part, bytes: bytes, under: [])
  }

  @Test(
    .enabled(if: Preload.isAtHand(Preload.jemalloc), "needs jemalloc"),
    arguments: planted + underJemalloc)
  func theSameUnderJemalloc(scenario: String, part: String, bytes: Int) throws {
    // By default it gives a large block a page more than was asked for.
    let prefix =
      ["env", "MALLOC_CONF=cache_oblivious:false"] + Preload.command(Preload.jemalloc)
    try check(scenario, part: part, bytes: bytes, under: prefix)
  }

  @Test func descriptorsAreCountedByKind() throws {
    let service = try GrowingService("descriptors")
    let inherited = try census(of: service).descriptors?["socket"] ?? 0
    try service.work()
    let account = try census(of: service)
    #expect(account.descriptors?["socket"] == inherited + 20)
    #expect(account.threads == 1)
  }

  @Test func theBytesOfADataCountUnderItsName() throws {
    let service = try GrowingService("payloads")
    try service.work()
    #expect(try service.mortal("census", service.id).output.contains(/256 +8.0 MB +8.0 MB +Data\n/))
    #expect(
      try service.mortal("why", "Data", service.id).output.hasPrefix(
        "256 × Data keep 512 objects (8.0 MB)"))
  }

  @Test func lostBlocksAreASuspectFindingWithTheirSize() throws {
    let service = try GrowingService("lost", under: Preload.nothing)
    try service.work()
    let findings = try JSONReport.answering("leaks", service.id).findings
    #expect(findings.map(\.rule) == ["lost-memory"])
    #expect(findings.first?.confidence == "suspect")
    #expect(findings.first?.count.isAbout(512) == true)
    #expect(findings.first?.fix.contains("about 16 KB") == true)
  }

  @Test func lostBlocksOfManySizesAreOneFinding() throws {
    let service = try GrowingService("lostStrings", under: Preload.nothing)
    try service.work()
    let findings = try JSONReport.answering("leaks", service.id).findings
    #expect(findings.map { $0.count.isAbout(1200) } == [true])
    #expect(findings.first?.fix.contains(/blocks of \d+ bytes to 3.8 KB/) == true)
  }

  @Test func anOlderSnapshotShowsWhatItLacksAsUnknown() throws {
    let command = [Workspace.mortal, "census", "Tests/Fixtures/Snapshots/version-1.snapshot"]
    let account = try Child.run(command + ["--format", "json"]).decoded(
      as: MemoryReport.Account.self)
    #expect(
      account.memory.compactMapValues(\.self).keys.sorted() == [
        "free", "otherBlocks", "swiftObjects",
      ])
    #expect(try Child.run(command).output.hasPrefix("    unknown  resident\n"))
  }
}
