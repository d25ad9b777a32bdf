import Foundation
import TestSupport
import Testing

/// `mortal test`.
@Suite struct TestCommandTests {
  private static let leakingInParallel = [
    "leaksAtTopLevel", "CartTests.leaksAfterAwait", "CartTests.leaksInTask",
    "CartTests.leaksInGroup",
    "CartTests.leaksInAsyncLet", "CartTests.`leaks in a name with spaces`",
    "CartTests.leaksOnQueue",
    "CartTests.leaksInOwnTask", "CartTests.leaksForOneArgument", "CartTests.Prepared.leaksInInit",
  ]
  private static let leakingInXCTest = [
    "CartCases.testLeaksOnThread", "CartCases.testLeaksInTask", "PreparedCases.testLeaksInSetUp",
    "LateCases.test1LeaksLate",
  ]
  private static let runs =
    ProcessInfo.processInfo.environment["MORTAL_RUNS"].flatMap(Int.init) ?? 1

  /// The package in `Fixtures/LeakyTests`, with enough clean tests to make 200 that run in
  /// parallel.
  private func package() throws -> URL {
    let folder = Workspace.newFolder().appending(path: "Shop")
    try FileManager.default.copyItem(
      at: Workspace.package.appending(path: "Tests/Fixtures/LeakyTests"), to: folder)
    let ways = ["useLater", "useInTask", "useInGroup", "useInAsyncLet", "useOnQueue"]
    let tests = (0..<190).map {
      "@Test func clean\($0)() async { await Cart.\(ways[$0 % ways.count])(leaking: false) }"
    }
    let text = (["import Shop", "import Testing"] + tests).joined(separator: "\n")
    try text.write(
      to: folder.appending(path: "Tests/ShopTests/Clean.swift"), atomically: false, encoding: .utf8)
    return folder
  }

  @Test func eachLeakIsChargedToTheTestsThatMadeIt() throws {
    let folder = try package()
    func test(_ words: String...) throws -> Child.Result {
      try Child.run([Workspace.mortal, "test"] + words, directory: folder)
    }
    for _ in 0..<Self.runs {
      let result = try test(
        "--addresses", "-o", "report.json", "--", "-Xswiftc", "-index-ignore-system-modules")
      try #require(result.status == 1, "\(result)")
      let report = try JSONDecoder().decode(
        JSONReport.self, from: Data(contentsOf: folder.appending(path: "report.json")))
      let leaking = (Self.leakingInParallel + Self.leakingInXCTest).sorted()
      #expect(report.findings.map(\.tests) == [leaking, ["RawCases.testLosesThreeBlocks"]])
      let frames = report.findings.flatMap { $0.allocations ?? [] }.flatMap(\.frames)
      #expect(frames.compactMap(\.file).filter { $0.contains(".derived/") } == [])
    }

    let clean = try test("--", "--skip-build", "--filter", "[cC]lean")
    #expect(clean.status == 0)
    // The lines of the build begin with a bracket.
    let lines = clean.errors.split(separator: "\n").filter { !$0.hasPrefix("[") }
    #expect(lines.map { $0.hasPrefix("mortal: no leaks in ShopPackageTests.xctest") } == [true])

    let none = try test("--", "--skip-build", "--filter", "noSuchTest")
    #expect(none.status == 2)
    #expect(none.errors.contains("'swift test' ran no test"))

    #expect(
      try test("--write-baseline", "known.json", "--", "--skip-build").errors.contains(
        "   test: leaksAtTopLevel\n"))
    #expect(try test("--baseline", "known.json", "--", "--skip-build").status == 0)
  }
}
