import Foundation
import TestSupport
import Testing

/// Which programs are looked at, however they end.
@Suite struct CaptureTests {
  @Test(
    arguments: [
      (["exit", "0"], 1), (["fromThread"], 1), (["dispatchMain"], 1),
      (["exit", "7"], 3), (["crash"], 3), (["kill"], 3),
    ] as [([String], Int32)])
  func aProgramIsLookedAtHoweverItEnds(ending: [String], status: Int32) throws {
    let (report, result) = try JSONReport.of([Fixture.scenarios(), "end"] + ending)
    #expect(report.findings.map(\.links) == [JSONReport.sessionLeak])
    #expect(report.programs.map(\.name) == ["App"])
    #expect(result.status == status)
  }

  @Test func aThreadMayReplaceItsProcess() throws {
    let program = try Fixture.scenarios()
    let (report, _) = try JSONReport.of([program, "end", "exec", program, "ring", "3"])
    #expect(report.findings.map(\.links) == [Array(repeating: "App.Link.next", count: 3)])
  }

  @Test func aProgramThatDeletesItselfIsStillNamed() throws {
    let copy = Workspace.newFolder().appending(path: "a copy").path
    try FileManager.default.copyItem(atPath: Fixture.scenarios(), toPath: copy)
    let (report, _) = try JSONReport.of([copy, "end", "deleted"])
    #expect(report.findings.map(\.links) == [JSONReport.sessionLeak])
    #expect(report.programs.map(\.name) == ["a copy"])
  }

  @Test func everySwiftProgramOfAScriptIsLookedAt() throws {
    let script = #""$0" leak & "$0" clean | cat; ("$0" leak); wait"#
    let (report, result) = try JSONReport.of(["sh", "-c", script, Fixture.scenarios()])
    #expect(report.programs.count == 3)
    #expect(report.findings.map(\.count) == [2])
    #expect(result.status == 1)
  }

  @Test func aProgramThatOutlivesTheCommandIsNamedAndLeftRunning() throws {
    let script = #"exec 3<&0; "$0" end serve <&3 & read line <"$1"; "$0" clean"#
    let gate = Workspace.newFolder().appending(path: "gate")
    try #require(mkfifo(gate.path, 0o600) == 0)
    let child = try Child([
      Workspace.mortal, "run", "--", "sh", "-c", script, Fixture.scenarios(), gate.path,
    ])
    _ = try child.waitUntilReady()
    try FileHandle(forWritingTo: gate).close()
    let result = try child.wait()
    #expect(result.errors.contains("App was still running when the command ended"))
    #expect(!result.errors.contains("no leaks"))
    #expect(result.status == 2)
    child.finishInput()
    try eventually("the program finishes") { child.output.contains("finished") }
  }

  @Test func swiftRunAndSwiftTestPassOverTheToolchain() throws {
    let package = Workspace.newFolder().appending(path: "Sample")
    try FileManager.default.copyItem(
      at: Workspace.package.appending(path: "Tests/Fixtures/Package"), to: package)

    let run = try JSONReport.of(["swift", "run", "Tool"], directory: package).report
    #expect(run.programs.map(\.name) == ["Tool"])
    #expect(run.findings.map(\.links) == [["Tool.Job.next"]])

    let (test, result) = try JSONReport.of(["swift", "test"], directory: package)
    #expect(Set(test.programs.map(\.name)) == ["SamplePackageTests.xctest"])
    #expect(test.findings.filter { !$0.toolchain }.map(\.count) == [2])
    #expect(test.findings.first?.chain.last?.file == "Tests/ToolTests/ToolTests.swift")
    #expect(result.status == 1)
  }

  @Test func aToolIsLookedAtWhenItIsTheCommandOrIsAskedFor() throws {
    let lint = ["swift", "format", "lint", "--recursive", "Sources/MortalGraph"]
    let (direct, _) = try JSONReport.of(lint)
    #expect(direct.programs.map(\.name) == ["swift-format"])
    #expect(direct.findings.filter { !$0.toolchain }.map(\.links) == [])

    let indirect = ["sh", "-c", #""$@"; true"#, "sh"] + lint
    let passedOver = try Child.run([Workspace.mortal, "run", "--"] + indirect)
    #expect(passedOver.status == 2 && passedOver.errors.contains("--include-tools"))
    let (asked, _) = try JSONReport.of(indirect, options: ["--include-tools"])
    #expect(asked.programs.map(\.name).contains("swift-format"))
  }
}
