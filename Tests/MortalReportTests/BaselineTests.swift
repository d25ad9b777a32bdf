import Foundation
import TestSupport
import Testing

@testable import MortalReport

@Suite struct BaselineTests {
  private func report(_ now: [Finding], knowing before: [Finding]) throws -> Report {
    var report = Sample.report(now)
    let text = Baseline(accepting: Sample.report(before)).text
    report.setAside(try Baseline(bytes: Array(text.utf8)))
    return report
  }

  /// A released version wrote this file. Never change it: add a new one.
  @Test func theStoredFileOfVersion1StillMatches() throws {
    let stored = try Workspace.text(of: "Tests/Fixtures/Baselines/version-1.json")
    var report = Sample.report([Sample.cycle(line: 30), Sample.outlet(), Sample.cycle()])
    #expect(Baseline(accepting: report).text == stored)
    report.setAside(try Baseline(bytes: Array(stored.utf8)))
    #expect(report.findings.isEmpty && report.baseline == Baseline.Outcome(known: 3))
  }

  @Test func aKnownFindingIsCountedAndFailsNothingWhereverItMoves() throws {
    let report = try report(
      [Sample.cycle(line: 90), Sample.cycle(line: 90, confidence: .probable)],
      knowing: [Sample.cycle()])
    #expect(!report.hasFindings(atLeast: .suspect))
    #expect(
      TextFormat(usesColor: false).render(report)
        .hasPrefix("mortal: no new leaks in App, and 2 known from the baseline; looked at"))
  }

  @Test func aLoopStaysKnownWhicheverOfItsLinksIsBlamed() throws {
    let before = Sample.loop(["Team coach", "Coach team"])
    let now = Sample.loop(["Coach team", "Team coach"])
    #expect(before.fingerprint != now.fingerprint)
    #expect(try report([now], knowing: [before]).baseline == Baseline.Outcome(known: 1))
    #expect(
      try report([Sample.loop(["Coach team", "Team owner"])], knowing: [before]).findings.count == 1
    )
  }

  @Test func aNewFindingFailsAndAFixedOneIsNoted() throws {
    let report = try report(
      [Sample.cycle(), Sample.cycle("New")], knowing: [Sample.cycle(), Sample.cycle("Fixed")])
    #expect(report.findings.map(\.fingerprint) == [Sample.cycle("New").fingerprint])
    #expect(report.hasFindings(atLeast: .proved))
    #expect(report.baseline == Baseline.Outcome(known: 1, unmatched: 1))
    #expect(report.notes.first?.contains("1 finding that did not occur") == true)
  }

  @Test(arguments: [3, 30]) func aNewNamesakeIsNeverTheOneThatIsHidden(line: Int) throws {
    let report = try report([Sample.cycle(), Sample.cycle(line: line)], knowing: [Sample.cycle()])
    #expect(Set(report.findings.map(\.location?.line)) == [14, line])
    #expect(report.notes.first?.contains("accepts 1 of 2 findings") == true)
  }

  @Test func namesakesAreToldApartByTheirFiles() throws {
    let now = [Sample.outlet(in: "A.xib"), Sample.outlet(in: "Z.xib"), Sample.outlet(line: 99)]
    let report = try report(now, knowing: [Sample.outlet()])
    let others = Sample.report(now).findings.filter { $0.site?.file != "Main.xib" }
    #expect(report.findings.map(\.fingerprint) == others.map(\.fingerprint))
    #expect(others.count == 2 && report.notes.isEmpty)
  }

  @Test func fixingOneOfTwoNamesakesLeavesTheOtherKnown() throws {
    let report = try report(
      [Sample.cycle(line: 30)], knowing: [Sample.cycle(), Sample.cycle(line: 30)])
    #expect(report.baseline == Baseline.Outcome(known: 1, unmatched: 1))
  }

  @Test func anyNameSurvivesTheFile() throws {
    let baseline = Baseline(accepting: Sample.report([Sample.cycle("\"\\\n\u{0}\u{202e}</é🦉")]))
    #expect(try Baseline(bytes: Array(baseline.text.utf8)) == baseline)
    #expect(baseline.text.split(separator: "\n").count == 6)
  }

  @Test func editsByHandOrOnWindowsAreRead() throws {
    let baseline = Baseline(accepting: Sample.report([Sample.cycle()]))
    let edited = baseline.text.replacing("\" }", with: "\", \"why\": \"later\" },")
      .replacing("\n", with: "\r\n")
    #expect(try Baseline(bytes: [0xef, 0xbb, 0xbf] + edited.utf8) == baseline)
  }

  @Test func aFileThatIsCutAnywhereIsRefused() {
    let bytes = Array(Baseline(accepting: Sample.report([Sample.cycle()])).text.utf8)
    for length in 0..<bytes.count - 1 {
      #expect(throws: Baseline.Damage.self) { try Baseline(bytes: Array(bytes[..<length])) }
    }
  }

  @Test(arguments: [
    ("\n", "empty"), ("[]", "not a JSON object"),
    (#"{"schema": 1, "findings": []}"#, "not a baseline"),
    (#"{"mortalBaseline": 2, "other": 1}"#, "version 2"),
    (#"{"mortalBaseline": 1}"#, #"no "findings""#),
    (#"{"mortalBaseline": 1, "findings": null}"#, #"value in "findings""#),
    (#"{"mortalBaseline": 1, "findings": [{"rule": "a"}]}"#, #"entry 1 has no "fingerprint""#),
    (
      #"{"mortalBaseline": 1, "findings": [{"rule": "a", "fingerprint": "12"}]}"#, "'12' of entry 1"
    ),
    ("{\n<<<<<<< HEAD\n}", "line 2 has a merge-conflict marker"),
  ])
  func damageIsNamed(text: String, cause: String) {
    let damage = #expect(throws: Baseline.Damage.self) { try Baseline(bytes: Array(text.utf8)) }
    #expect(damage?.description.contains(cause) == true, "\(damage?.description ?? "")")
  }
}
