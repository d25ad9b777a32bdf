import Foundation
import MortalReport
import TestSupport
import Testing

@testable import MortalCheck

/// Which findings a check shows, and what it says about those that it could not make.
@Suite struct ScopeTests {
  private let split = [
    "Package.swift": "", "Sources/Part.swift": "class Part { var f: (() -> Void)? }",
    "Sources/Owner.swift": "class Owner { let part = Part(); func g() { part.f = { self.g() } } }",
    "Sources/Other.swift": leak(in: "Other"), "Tests/Mock.swift": leak(in: "Mock"),
  ]

  @Test(arguments: [
    ("Sources/Owner.swift", ["Owner"]), ("Sources/Part.swift", ["Owner"]), ("Tests/Mock.swift", []),
  ])
  func aSingleFileIsCheckedWithTheRestOfItsProject(file: String, owners: [String]) throws {
    let folder = try Workspace.newFolder(with: split)
    let outcome = try Checker().check([folder.appending(path: file).path])
    #expect(outcome.owners == owners)
    #expect(outcome.summary.swiftFiles == split.count)
  }

  @Test func onlyTheGivenFilesAreFixed() throws {
    let folder = try Workspace.newFolder(with: split)
    let part = folder.appending(path: "Sources/Part.swift").path
    #expect(try Checker().planFixes([part]).changes.isEmpty)
  }

  @Test func findingsInTestsAreHiddenAndCounted() throws {
    let folder = try Workspace.newFolder(with: split)
    let outcome = try Checker().check([folder.path])
    #expect(outcome.owners == ["Other", "Owner"])
    #expect(outcome.notes == ["hid 1 finding in tests; --include-tests shows them"])
  }

  @Test func oneFindingNamesThePropertyAndEveryCapture() throws {
    let outcome = try check([
      "A.swift": """
      class Cell: UITableViewCell { var onPick: (() -> Void)? }
      class Screen: UIViewController {
        func tableView(_ table: UITableView) {
          let cell: Cell = table.dequeueReusableCell()
          cell.onPick = { table.reloadData(); print(self, cell) }
        }
      }
      """
    ])
    let finding = try #require(outcome.findings.first)
    #expect(outcome.findings.count == 1)
    #expect(finding.message.hasPrefix("Cell.onPick holds a closure"))
    #expect(finding.fix.text == "capture [weak self, weak cell, weak table] in this closure")
  }

  @Test func anExclusionThatMatchesNothingGetsANote() throws {
    let outcome = try check([
      ".mortal.json": #"{ "exclude": ["Old", "Odl"] }"#, "A.swift": "", "Old/B.swift": "",
    ])
    #expect(outcome.notes == ["'exclude' has 'Odl', which matches nothing"])
  }

  @Test(arguments: [("{\n\"exclude\": [\n\"a\" \"b\"]\n}", 3), ("{\n\n\"exclude\": [", 3)])
  func aConfigurationThatIsNotJSONGetsItsLine(text: String, line: Int) {
    let error = #expect(throws: CheckError.self) { try check([".mortal.json": text]) }
    #expect(error?.description.hasSuffix("not valid JSON, at line \(line)") == true)
  }

  @Test func aLimitThatDropsResultsIsCounted() throws {
    let depth = Analysis.callDepthLimit + 1
    let calls = (0..<depth).map { "func f\($0)() { f\($0 + 1)() }\n" } + ["func f\(depth)() {}\n"]
    let fields = String(repeating: ".next", count: FunctionGraph.fieldLimit + 1)
    let deep =
      "class Link { var next: Link!, item: Any?; func put(_ x: Any) { self\(fields).item = x } }"
    let notes = try check(["A.swift": calls.joined() + deep]).notes
    #expect(notes.count == 2)
    #expect(notes.first?.hasSuffix("1 function, such as Link.put(_:)") == true)
    #expect(notes.last == "did not follow 1 call nested more than 200 calls deep")
  }

  @Test func aFunctionWithManyCyclesLosesNone() throws {
    let count = 1100
    let stores = String(repeating: "jobs.append { self.fill() }\n", count: count)
    let source = "class A { var jobs: [() -> Void] = []\nfunc fill() {\n\(stores)} }"
    #expect(try check(["A.swift": source]).findings.count == count)
  }

  @Test func aFindingIsNewIfItIsAddedOrBecomesFirm() throws {
    func findings(_ files: [String: String]) throws -> [Finding] { try check(files).findings }
    let doubtful = leak(in: "B").replacing("var f", with: "func h() { if x { f = nil } }; var f")
    let earlier = try findings(["A.swift": leak(in: "A"), "B.swift": doubtful])
    let today = try findings(["Moved.swift": "\n" + ["A", "B", "C"].map(leak).joined()])
    let new = EarlierFindings(earlier, at: "main")
      .new(among: today.map { SourceFinding(finding: $0) }, all: today)
    #expect(new.map(\.finding.chain[0].holder) == ["B", "C"])
  }
}
