import Foundation
import TestSupport
import Testing

@Suite struct BaselineTests {
  private let folder = Workspace.newFolder()

  private func mortal(_ arguments: String...) throws -> Child.Result {
    try Child.run([Workspace.mortal] + arguments, directory: folder)
  }

  private func text(of name: String) throws -> String {
    try String(contentsOf: folder.appending(path: name), encoding: .utf8)
  }

  @Test func onlyNewFindingsFail() throws {
    let program = try Fixture.scenarios()
    let written = try mortal(
      "run", "--write-baseline", "known.json", "--snapshot", "heap", "--", program, "leak")
    #expect(written.status == 0 && written.errors.contains("accepts 1 finding"))

    let same = try mortal("leaks", "heap", "--baseline", "known.json")
    #expect(same.status == 0 && same.output.contains("no new leaks in App, and 1 known"))
    let other = try mortal("run", "--baseline", "known.json", "--", program, "retain")
    #expect(other.status == 1 && other.errors.contains("1 finding that did not occur"))
    let both = try mortal(
      "run", "--baseline", "known.json", "--write-baseline", "next.json", "--", program, "retain")
    #expect(both.status == 1)
    #expect(try text(of: "next.json").contains("unreachable"))

    let clash = try mortal("leaks", "heap", "--baseline", "known.json", "-o", "./known.json")
    #expect(clash.status == 2 && clash.errors.contains("both name"))
    #expect(
      try mortal("leaks", "heap", "--write-baseline", "heap").errors.contains("would replace"))
  }

  @Test(arguments: [
    ("--baseline", "missing.json", "no such file"), ("--baseline", "cut.json", "cut short"),
    ("--write-baseline", "no/folder.json", "cannot write the baseline"),
  ])
  func aBadBaselineIsRefusedBeforeTheCommandRuns(option: String, file: String, cause: String) throws
  {
    try Data(#"{"mortalBaseline": 1, "findings": ["#.utf8).write(
      to: folder.appending(path: "cut.json"))
    let result = try mortal("run", option, file, "--", "echo", "ran")
    #expect(result.status == 2 && result.output.isEmpty && result.errors.contains(cause))
  }

  @Test func aRunThatCouldNotLookLeavesTheBaselineAlone() throws {
    try Data("earlier".utf8).write(to: folder.appending(path: "known.json"))
    let result = try mortal(
      "run", "--write-baseline", "known.json", "--", "sh", "-c", #""$0" leak; "$1""#,
      Fixture.scenarios(), Fixture.c("strange_runtime"))
    #expect(result.status == 2 && result.errors.contains("did not write the baseline"))
    #expect(result.errors.contains("closure in Session.start()"))
    #expect(try text(of: "known.json") == "earlier")
  }
}
