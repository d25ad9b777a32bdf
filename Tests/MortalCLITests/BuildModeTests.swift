import Foundation
import TestSupport
import Testing

@Suite struct BuildModeTests {
  private func report(_ flags: [String]) throws -> JSONReport {
    try JSONReport.of([Fixture.swift("Tests/Fixtures/Minimal", flags)]).report
  }

  @Test(arguments: [["-g", "-O"], ["-g", "-O", "-static-stdlib"], ["-g", "-use-ld=lld"]])
  func everyFullBuildGivesTheFingerprintsAndLinesOfTheDebugBuild(flags: [String]) throws {
    let (debug, other) = (try report(["-g"]), try report(flags))
    #expect(debug.findings.map(\.confidence) == ["proved", "proved"])
    #expect(other.findings.map(\.fingerprint) == debug.findings.map(\.fingerprint))
    #expect(other.findings.map(\.line) == debug.findings.map(\.line))
    #expect(other.notes == [])
  }

  @Test(arguments: [
    (["-O"], ["proved", "proved"], "build it with -g"),
    (["-O", "-Xlinker", "-s"], ["proved", "probable"], "run the unstripped build"),
    (
      ["-O", "-static-stdlib", "-Xlinker", "-s"], ["proved", "probable"], "run the unstripped build"
    ),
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

  @Test func withoutASymbolizerClosuresKeepTheirNames() throws {
    let program = try Fixture.swift("Tests/Fixtures/Minimal", ["-g", "-O", "-static-stdlib"])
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
