import Foundation
import MortalHeapGraph
import MortalHeapReader
import MortalLinux
import TestSupport
import Testing

@testable import MortalHeap
@testable import MortalImage
@testable import MortalRuntime

/// What mortal says when it cannot read all of a program.
@Suite struct IncompleteTests {
  private static let hasMimalloc = Preload.isAtHand(Preload.mimalloc)

  private let folder = Workspace.newFolder()

  private func mortal(_ words: [String]) throws -> Child.Result {
    try Child.run([Workspace.mortal] + words, directory: folder)
  }

  private func runBlind(_ options: [String] = [], _ scenario: String...) throws -> Child.Result {
    try mortal(
      ["run"] + options + ["--"] + Preload.command(Preload.mimalloc) + [Fixture.scenarios()]
        + scenario)
  }

  @Test(.enabled(if: hasMimalloc, "needs mimalloc")) func anUnknownAllocatorIsNeverCalledClean()
    throws
  {
    let result = try runBlind([], "clean")
    #expect(result.status == 2)
    #expect(result.errors.contains("incomplete: mortal cannot read App's allocator"))
    #expect(result.errors.contains("libmimalloc"))
    #expect(!result.errors.contains("no leaks"))
  }

  @Test(
    .enabled(if: hasMimalloc, "needs mimalloc"),
    arguments: [
      ([], ["leak"], 2), (["--allow-incomplete"], ["leak"], 1),
      (["--allow-incomplete"], ["clean"], 0),
      (["--fail-on", "never"], ["leak"], 0), ([], ["end", "exit", "7"], 3),
    ] as [([String], [String], Int32)])
  func theStatusSaysIt(options: [String], scenario: [String], status: Int32) throws {
    let command = try Preload.command(Preload.mimalloc) + [Fixture.scenarios()] + scenario
    let (report, result) = try JSONReport.of(command, options: options)
    #expect(result.status == status)
    #expect(!report.complete)
    #expect(report.gaps.count == 1)
    #expect(result.errors.contains("incomplete: "))
  }

  @Test(.enabled(if: hasMimalloc, "needs mimalloc")) func whatCanBeProvedIsStillReported() throws {
    let shapes = try Fixture.swift("Tests/Fixtures/Shapes", ["-g", "-O"])
    let (report, result) = try JSONReport.of(Preload.command(Preload.mimalloc) + [shapes])
    for (name, expected, finding) in report.cases(in: result.output) {
      // A block has no Swift header, so only an allocator's records show where it lies.
      if expected == "proved", name != "dispatch.workItem" {
        #expect(finding?.confidence == "proved", "\(name)")
      }
      if expected == "innocent" { #expect(finding == nil, "\(name)") }
    }
  }

  @Test(.enabled(if: hasMimalloc, "needs mimalloc")) func noBaselineIsWrittenUnlessThatIsAllowed()
    throws
  {
    let file = folder.appending(path: "known.json").path
    #expect(try runBlind(["--write-baseline", file], "leak").status == 2)
    #expect(!FileManager.default.fileExists(atPath: file))
    #expect(try runBlind(["--write-baseline", file, "--allow-incomplete"], "leak").status == 0)
    #expect(FileManager.default.fileExists(atPath: file))
  }

  @Test(.enabled(if: hasMimalloc, "needs mimalloc")) func aSnapshotKeepsItsGapsAndGivesNoTotals()
    throws
  {
    _ = try runBlind(["--snapshot", "old"], "ring", "10")
    _ = try runBlind(["--snapshot", "new"], "ring", "5000")
    let commands = [
      ["leaks", "new"], ["census", "new"], ["why", "Link", "new"], ["diff", "old", "new"],
      ["snapshot", "new", "-o", "copy"], ["export", "new", "--format", "dot"],
    ]
    for command in commands {
      let result = try mortal(command)
      #expect(result.status == 2, "\(command)")
      #expect((result.output + result.errors).contains("incomplete: "), "\(command)")
      #expect(
        try mortal(command + ["--allow-incomplete"]).status == (command[0] == "leaks" ? 1 : 0))
    }
    let census = try mortal(["census", "new", "--format", "json"]).output
    for field in ["swiftObjects", "otherBlocks", "free", "retainedBytes"] {
      #expect(census.contains("\"\(field)\" : null"))
    }
    let growth = try mortal(["diff", "old", "new"]).output
    #expect(growth.contains("more × Link"))
    #expect(!growth.contains(/\+.*(Link|Swift objects|free)/))
    #expect(try !mortal(["diff", "new", "new"]).output.contains("no growth"))
    let sarif = try mortal(["leaks", "new", "--format", "sarif"]).output
    #expect(sarif.contains("\"executionSuccessful\" : false"))
  }

  @Test func aRuntimeThatStatesANewLayoutOfTasksIsDeclaredUnknown() throws {
    let (report, result) = try JSONReport.of([Fixture.scenarios(), "newerTasks"])
    #expect(result.status == 2)
    #expect(report.gaps.count == 1)
    #expect(report.gaps.first?.contains("does not know the layout of App's 1 task") == true)
    #expect(report.findings.map(\.links) == [JSONReport.sessionLeak])
  }

  /// Each word stands for a field that a later runtime has moved.
  @Test(arguments: [
    RuntimeLayout.Task.resumeFunction, RuntimeLayout.Task.status, RuntimeLayout.Task.firstRecord,
    216,
  ])
  func tasksThatDoNotFitTheTableAreDeclaredUnknown(offset: Int) throws {
    let service = try RunningService()
    let process = try FrozenProcess.copy(ofRunning: service.child.id).copy
    let intact = try HeapSnapshot(of: process)
    #expect(intact.gaps == [])
    for task in intact.graph.nodes(where: { $0.name == "Swift.Task" }) {
      let address = intact.graph[task].address.offset(by: offset)
      let word = try #require(process.memory.bytes(at: address, count: 8)?.baseAddress)
      UnsafeMutableRawPointer(mutating: word).storeBytes(of: 0, as: UInt.self)
    }
    let changed = try HeapSnapshot(of: process)
    #expect(changed.gaps.map { $0.explanation.contains("tasks") } == [true])
    let rules = HeapAnalysis(leaksIn: changed, withAddresses: false).findings.map(\.rule)
    #expect(!rules.contains(.stuckTask))
  }

  @Test func aCopyThatLacksItsStacksGivesNoFindingThatRestsOnRoots() throws {
    let service = try RunningService()
    let process = try FrozenProcess.copy(ofRunning: service.child.id).copy
    for stack in process.touchedParts(of: process.stackRanges) {
      let bytes = try #require(process.memory.bytes(at: stack.lowerBound, count: stack.count))
      UnsafeMutableRawBufferPointer(mutating: bytes).initializeMemory(as: UInt8.self, repeating: 0)
    }
    let analysis = try HeapAnalysis(leaksIn: HeapSnapshot(of: process), withAddresses: false)
    #expect(analysis.gaps.map { $0.explanation.contains("the stacks of") } == [true])
    #expect(Set(analysis.findings.filter { $0.confidence > .suspect }.map(\.rule)) == [.dangling])
  }

  @Test func objectsOfAnUnloadedLibraryAreAGap() throws {
    let library = try Fixture.swift("Tests/Fixtures/Unloaded", ["-emit-library"])
    let result = try Child.run([
      Workspace.mortal, "run", "--", Fixture.scenarios(), "unload", library,
    ])
    #expect(result.status == 2)
    #expect(
      result.errors.contains("incomplete: App has 5 objects from a library that it has unloaded"))
  }
}
