import Foundation
import TestSupport
import Testing

@Suite struct BuildModeTests {
  private static let minimal = "Tests/Fixtures/Minimal"

  private func report(_ flags: [String]) throws -> JSONReport {
    try JSONReport.of([Fixture.swift(Self.minimal, flags)]).report
  }

  @Test(arguments: [["-g", "-O"], ["-g", "-use-ld=lld"], nil])
  func everyFullBuildGivesTheFingerprintsAndLinesOfTheDebugBuild(flags: [String]?) throws {
    let debug = try report(["-g"])
    let other = try flags.map(report) ?? JSONReport.of([Fixture.shipped(Self.minimal)]).report
    #expect(debug.findings.map(\.confidence) == ["proved", "proved"])
    #expect(other.findings.map(\.fingerprint) == debug.findings.map(\.fingerprint))
    #expect(other.findings.map(\.line) == debug.findings.map(\.line))
    #expect(other.notes == [])
  }

  @Test(arguments: [
    (["-O"], ["proved", "proved"], "build it with -g"),
    (["-O", "-Xlinker", "-s"], ["proved", "probable"], "run the unstripped build"),
    (
      ["-g", "-Xfrontend", "-disable-reflection-names"], ["proved", "proved"], "no property names"
    ),
    (
      ["-g", "-Xfrontend", "-disable-reflection-metadata"], ["probable", "probable"],
      "no reflection metadata"
    ),
  ])
  func aBuildThatLacksSomethingIsToldHowToGetIt(
    flags: [String], confidences: [String], advice: String
  ) throws {
    let report = try report(flags)
    #expect(report.findings.map(\.confidence) == confidences)
    #expect(report.notes.contains { $0.contains(advice) }, "\(report.notes)")
  }

  @Test func aStrippedStaticBuildIsToldHowToGetItsNames() throws {
    let report = try JSONReport.of([Fixture.shipped(Self.minimal, isStripped: true)]).report
    #expect(report.findings.map(\.confidence) == ["proved", "probable"])
    #expect(report.notes.contains { $0.contains("run the unstripped build") })
  }

  @Test(arguments: [([], "static App.Journal.shared."), (["-Xlinker", "-s"], "a global in App.")])
  func anObjectInStaticDataIsTyped(flags: [String], root: String) throws {
    let snapshot = Workspace.newFolder().appending(path: "heap").path
    let program = try Fixture.swift("Tests/Fixtures/Singleton", ["-O"] + flags)
    let (report, _) = try JSONReport.of([program], options: ["--snapshot", snapshot])
    #expect(report.findings.map(\.links) == [])
    let paths = try JSONReport.answering("why", "Entry", snapshot).findings
    #expect(paths.map(\.links) == [[root, "App.Journal.newest"]])
  }

  @Test func theStuckTasksOfAStrippedBuildAreToldApartByWhatTheyKeep() throws {
    let program = try Fixture.swift("Tests/Fixtures/Waiters", ["-O", "-Xlinker", "-s"])
    let baseline = Workspace.newFolder().appending(path: "known.json").path
    _ = try JSONReport.of([program], options: ["--write-baseline", baseline])
    let (report, result) = try JSONReport.of([program, "both"], options: ["--baseline", baseline])
    #expect(report.findings.map { $0.chain.last?.holder } == ["App.Feed"])
    #expect(result.status == 1)
  }

  @Test func withoutASymbolizerClosuresKeepTheirNames() throws {
    let program = try Fixture.shipped(Self.minimal)
    // A packaged mortal brings its own.
    let mortal = Workspace.products.appending(path: "mortal").path
    let result = try Child.run(["env", "PATH=/nowhere", mortal, "run", "--", program])
    #expect(result.errors.contains("closure in Session.start()\n"))
    #expect(result.errors.contains("llvm-symbolizer was not found"))
  }

  @Test func aGlobalThatTheOptimiserRemovedFailsNothing() throws {
    let (report, result) = try JSONReport.of([Fixture.swift("Tests/Fixtures/UnreadGlobal", ["-O"])])
    #expect(report.findings.map(\.confidence) == ["suspect"])
    #expect(result.status == 0)
  }
}
