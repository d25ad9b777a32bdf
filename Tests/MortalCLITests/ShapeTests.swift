import Foundation
import TestSupport
import Testing

/// Runs mortal on programs whose every object has a known fate.
@Suite struct ShapeTests {
  private static let shapes = "Tests/Fixtures/Shapes"

  @Test(arguments: [["-g"], ["-g", "-O"]])
  func everyShapeGetsItsVerdict(flags: [String]) throws {
    let (report, result) = try JSONReport.of([Fixture.swift(Self.shapes, flags)])
    let cases = report.cases(in: result.output)
    #expect(cases.count > 140)
    for (name, expected, finding) in cases {
      let verdict = finding.map { $0.rule == "cycle" ? $0.confidence : $0.rule } ?? "innocent"
      #expect(verdict == expected, "\(name)")
    }
    let explained = Set(cases.compactMap(\.finding?.fingerprint))
    #expect(report.findings.filter { !explained.contains($0.fingerprint) }.map(\.links) == [])
  }

  @Test(arguments: [["-O", "-Xlinker", "-s"], ["-Xfrontend", "-disable-reflection-metadata"]])
  func aBuildWithLessInformationRaisesNoFalseAlarm(flags: [String]) throws {
    let (report, result) = try JSONReport.of([Fixture.swift(Self.shapes, flags)])
    let cases = report.cases(in: result.output)
    #expect(cases.filter { $0.expected == "innocent" && $0.finding != nil }.map(\.name) == [])
    #expect(cases.count { $0.finding != nil } > 100)
  }

  @Test func chainsUseTheWordsThatWereWritten() throws {
    let (report, result) = try JSONReport.of([Fixture.swift(Self.shapes, ["-g"])])
    let chains = report.cases(in: result.output).reduce(into: [String: [[String]]]()) {
      chains, item in
      let all = item.finding.map { [$0.chain] + $0.similarChains.map(\.chain) } ?? []
      chains[item.name] = all.map { $0.map { "\($0.holder.prefix { $0 != "<" }) \($0.via)" } }
    }
    let expected = [
      "closure.values": ["App.Widget action", "closure in closures() widget"],
      "closure.method": ["App.Widget action", "bound method tick() in closures() capture"],
      "closure.lazy": ["App.Lazy action", "closure in Lazy.action self"],
      "closure.variable": ["App.Widget action", "closure in closures() variable"],
      "closure.associatedType": ["App.Widget action", "closure in captureElement(of:in:) element"],
      "closure.thunk": ["App.Holder value", "closure in closures() object"],
      "property.wrapper": ["App.Wrapped object"],
      "property.observable": ["App.Model object"],
      "property.tuple": ["App.Holder value.object"],
      "enum.indirect": ["App.Holder value.branch.1.leaf"],
      "existential.boxed": ["App.Holder value.object"],
      "collection.nested": ["App.Holder value"],
      "noncopyable.privateState": [
        "App.Widget link", "App.Guarded state.handlers", "closure in noncopyables() widget",
      ],
      "dispatch.workItem": [
        "App.Holder value", "Dispatch.DispatchWorkItem block", "closure in libraries() object",
      ],
    ]
    for (name, chain) in expected { #expect(chains[name]?.contains(chain) == true, "\(name)") }
  }

  @Test func aFixNamesOnlyWhatTheUserCanChange() throws {
    let (report, result) = try JSONReport.of([Fixture.swift(Self.shapes, ["-g"])])
    let fixes = Dictionary(
      uniqueKeysWithValues: report.cases(in: result.output).map { ($0.name, $0.finding?.fix ?? "") }
    )
    let expected = [
      "property.pair": "set Widget.link to nil", "closure.associatedType": "hold the Widget weakly",
      "closure.mainActor": "if something else owns the Widget",
      "property.nested": "clear Mixed.inner when",
      "property.padded": "make the object inside Mixed.padded weak",
      "enum.tagged": ">.value when",
      "property.tuple": ".value when the work ends",
      "foundation.array": ">.value when",
      "dispatch.workItem": "or clear value when",
      "concurrency.termination": "onTermination", "collection.array": "remove the Holder",
      "noncopyable.privateState": "clear state.handlers when",
    ]
    for (name, part) in expected {
      #expect(fixes[name]?.contains(part) == true, "\(name): \(fixes[name] ?? "")")
    }
  }

  @Test func aHeapWhoseCopyIsDiscardedAsItIsReadGivesTheSameNames() throws {
    let findings = try JSONReport.of([Fixture.swift("Tests/Fixtures/Large", ["-g", "-O"])]).report
      .findings
    #expect(findings.map(\.verdict) == ["90 cycle proved"])
    #expect(findings.first?.links.last == "closure in Cell.tap().self")
    #expect(findings.first?.line == 8)
  }

  @Test func optimisedClosuresHaveTheirOwnLineOrNone() throws {
    let lines = try [["-g"], ["-g", "-O"]].map { flags in
      let (report, result) = try JSONReport.of([Fixture.swift(Self.shapes, flags)])
      return report.cases(in: result.output).filter { $0.name != "closure.nested" }
        .map { $0.finding?.chain.last?.line }
    }
    let pairs = zip(lines[0], lines[1]).filter { $0.0 != nil }
    #expect(pairs.allSatisfy { $0.1 == nil || $0.0 == $0.1 })
    #expect(pairs.count { $0.1 != nil } * 10 > pairs.count * 8)
  }

  @Test(arguments: [("plain", 1000), ("watched", 1000), ("weak", 0), ("weakgone", 0)])
  func weakReferencesNeitherHideALeakNorMakeOneUp(mode: String, cycles: Int) throws {
    let load = try Fixture.swift("Benchmarks/Workloads/Load.swift", ["-O"])
    let (report, result) = try JSONReport.of([load, "20000", "\(cycles)", mode])
    #expect(report.findings.map(\.count) == (cycles > 0 ? [cycles] : []))
    #expect(report.findings.flatMap(\.retained).allSatisfy { $0.count == cycles })
    #expect(report.programs[0].objects > 20000)
    #expect(result.status == (cycles > 0 ? 1 : 0))
  }

  @Test(
    .enabled(if: Workspace.hasSharedCases || Workspace.isCI, "needs the shared cases"),
    arguments: ["-Onone", "-O"])
  func theZoosLeaksAreFirmAndItsLookAlikesAreNot(optimisation: String) throws {
    let (report, result) = try JSONReport.of(
      [Fixture.swift("../shared/cases/zoo.swift", [optimisation])], readyWord: "READY")
    let cases = report.cases(in: result.output)
    #expect(cases.count { $0.expected == "leak" && $0.finding?.rule == "cycle" } == 63)
    #expect(
      cases.filter {
        ["live", "root"].contains($0.expected) && ($0.finding?.rule ?? "lingering") != "lingering"
      }.map(\.name) == []
    )
    #expect(cases.filter { $0.expected == "lost" && $0.finding == nil }.map(\.name) == [])
  }

  @Test(
    .enabled(if: Workspace.hasSharedCases || Workspace.isCI, "needs the shared cases"),
    arguments: [[], ["-Xlinker", "-s"]])
  func aGuessedEdgeAloneIsNoLeak(flags: [String]) throws {
    let (report, result) = try JSONReport.of([Fixture.swift("../shared/cases/unsound.swift", flags)]
    )
    #expect(report.findings.isEmpty && result.status == 0)
  }
}
