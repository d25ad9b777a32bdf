import Foundation
import TestSupport
import Testing

/// Each cause is one finding, the same in every run, with a fix in the words that the user wrote.
@Suite struct CauseTests {
  /// Set `MORTAL_RUNS` for more.
  private static let runs =
    ProcessInfo.processInfo.environment["MORTAL_RUNS"].flatMap(Int.init) ?? 2

  @Test(arguments: [
    "routes", "specialisations", "debouncer", "handovers", "notifications", "promise",
    "awaitedPromise",
    "cancelled", "ownerless", "groupOfListeners", "undrainedGroup", "asyncLet", "twoWaits",
  ])
  func everyRunGivesTheSameFingerprintsAndFixes(scenario: String) throws {
    var fingerprints = Set<[String]>()
    for flags in Scenario.builds {
      let reports = try (0..<Self.runs).map { _ in try Scenario.findings(scenario, flags) }
      #expect(Set(reports.map { $0.map(\.fix).sorted() }).count == 1, "\(flags)")
      fingerprints.formUnion(reports.map { $0.map(\.fingerprint).sorted() })
    }
    #expect(fingerprints.count == 1)
    #expect(fingerprints.first?.isEmpty == false)
  }

  @Test(arguments: Scenario.builds) func everyHandlerInADictionaryIsShownByName(flags: [String])
    throws
  {
    let findings = try Scenario.findings("routes", flags)
    #expect(findings.map(\.verdict) == ["40 cycle proved"])
    let chains = findings.flatMap { [$0.chain] + $0.otherChains.map(\.chain) }
    #expect(
      chains.map(\.last?.holder)
        == ["addHelp", "addHome", "addLogin"].map { "closure in Router.\($0)()" })
  }

  @Test func theSpecialisationsOfATypeAreOneFindingThatShowsTheLargest() throws {
    let findings = try Scenario.findings("specialisations")
    #expect(findings.map(\.verdict) == ["33 cycle proved"])
    #expect(findings.flatMap(\.links) == ["App.Cell<Swift.String>.parent"])
    #expect(findings.map(\.similarChains.count) == [2])
    #expect(try findings.map { try $0.sourceLine } == ["  var parent: Cell?"])
  }

  @Test func theSubclassesThatInheritAPropertyAreOneFinding() throws {
    #expect(try Scenario.findings("subclasses").map(\.verdict) == ["2 cycle proved"])
  }

  @Test(arguments: [
    ("localFunction", "pass it to save"), ("selfReferentialItem", "set item to nil"),
    ("wrapper", "capture the Playlist weakly"), ("wrapperAsSelf", "capture the Playlist weakly"),
  ])
  func aWeakCaptureIsNotOfferedWhereItWouldNotWork(scenario: String, words: String) throws {
    let findings = try Scenario.findings(scenario)
    #expect(findings.map { $0.fix.contains(words) } == [true])
    #expect(!findings.flatMap(\.changes).map(\.action).contains("captureWeakly"))
  }

  @Test(arguments: Scenario.builds) func aWorkItemThatHasRunIsProved(flags: [String]) throws {
    #expect(try Scenario.findings("debouncer", flags).map(\.verdict) == ["1 cycle proved"])
  }

  @Test(arguments: Scenario.builds) func aFixNamesTheAPIThatWasCalled(flags: [String]) throws {
    let fixes = try Scenario.findings("handovers", flags).map(\.fix)
    #expect(fixes.count == 3)
    for name in ["readabilityHandler", "onTermination", "setSpecific"] {
      #expect(fixes.count { $0.contains(name) } == 1, "\(name): \(fixes)")
    }
    #expect(fixes.filter { $0.contains("clear ") } == [])
  }

  @Test(arguments: Scenario.builds) func aNameThatWasBuiltFromDataStaysOutOfEveryFile(
    flags: [String]
  ) throws {
    let files = ["report.json", "heap.snapshot", "baseline.json"].map {
      Workspace.newFolder().appending(path: $0)
    }
    let options = [
      "-o", files[0].path, "--snapshot", files[1].path, "--write-baseline", files[2].path,
    ]
    _ = try Scenario.text("notifications", flags, options: options)
    for file in files {
      #expect(try Data(contentsOf: file).firstRange(of: Data("pin.48".utf8)) == nil, "\(file)")
    }
    #expect(
      try Scenario.findings("notifications", flags).map(\.verdict) == ["30 lingering suspect"])
  }

  /// Each is one of the several fingerprints, or the one coarser one, that release 0.1.0 gives.
  @Test(arguments: [
    ("routes", "6de2453461d62827"), ("routes", "9529ad0b1c2acd0f"),
    ("specialisations", "156defc60decf042"),
    ("notifications", "03e72798a0fa0be9"), ("promise", "219e2109b8f83514"),
    ("awaitedPromise", "c894f645b528d230"),
  ])
  func aBaselineOfTheFirstReleaseStillKnowsAFinding(scenario: String, fingerprint: String) throws {
    let file = Workspace.newFolder().appending(path: "baseline.json")
    try #"{"mortalBaseline": 1, "findings": [{"rule": "cycle", "fingerprint": "\#(fingerprint)"}]}"#
      .write(to: file, atomically: true, encoding: .utf8)
    let result = try Scenario.text(scenario, options: ["--baseline", file.path])
    #expect(result.errors.hasPrefix("mortal: no new leaks in App, and 1 known"), "\(result.errors)")
  }

  @Test func aLeakOfTheToolchainsThatGrowsIsShownInFull() throws {
    let result = try Scenario.text("processes")
    for words in ["┌─▶ Process", "FileHandle", "waitUntilExit()", "growing leak"] {
      #expect(result.errors.contains(words), "\(result.errors)")
    }
    #expect(!result.errors.contains("no leaks"))
    #expect(result.status == 0)
  }

  @Test(arguments: Scenario.builds) func aStackOverflowInDeinitNamesItsChain(flags: [String]) throws
  {
    let (report, result) = try JSONReport.of([Scenario.program(flags), "deepChain"])
    #expect(report.findings.map(\.rule) == ["deep-deinit"])
    #expect(report.findings.flatMap(\.links) == ["App.Revision.parents"])
    #expect(result.status == 3)
  }
}
