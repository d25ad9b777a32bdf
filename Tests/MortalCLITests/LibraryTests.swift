import Foundation
import TestSupport
import Testing

/// The library as its users meet it: in the guide, in a package of theirs, and in a report.
@Suite struct LibraryTests {
  @Test(arguments: [
    ("timer", false), ("completion", true), ("cancellation", true), ("listeners", true),
    ("observer", false), ("task", false),
  ])
  func eachExampleOfTheGuideLeaksUntilItIsCured(example: String, isFirm: Bool) throws {
    let cures = try Fixture.example("Cures")
    let leaking = try Child.run([Workspace.mortal, "run", "--", cures, example, "leaking"])
    #expect(leaking.output == "still alive\n")
    #expect(leaking.status == (isFirm ? 1 : 0))
    let finding = try #require(leaking.errors.components(separatedBy: "\n\n").first)
    #expect(
      try Workspace.text(of: "docs/preventing-leaks.md").withoutChanceSizes.contains(
        finding.withoutChanceSizes), "\(finding)")

    let (report, cured) = try JSONReport.of([cures, example, "cured"])
    #expect(cured.output == "freed\n")
    #expect(report.findings.map(\.links) == [])
  }

  @Test(arguments: [true, false]) func oneImportSettlesWhichFutureAFileMeans(hasImport: Bool) throws
  {
    let fixture = "Tests/Fixtures/BesideCombine"
    let folder = Workspace.newFolder()
    let standIn = try Child.run(
      [
        "swiftc", "-emit-module", "-module-name", "Combine",
        Workspace.package.appending(path: "\(fixture)/Combine.swift").path,
      ], directory: folder)
    try #require(standIn.status == 0, "\(standIn.errors)")

    let source = try Workspace.text(of: "\(fixture)/Profile.swift")
    try (hasImport ? source : source.replacing("import struct Mortal.Future\n", with: ""))
      .write(to: folder.appending(path: "Profile.swift"), atomically: false, encoding: .utf8)
    let modules = Workspace.products.appending(path: "Modules").path
    let result = try Child.run(
      ["swiftc", "-typecheck", "-swift-version", "6", "-I", ".", "-I", modules, "Profile.swift"],
      directory: folder)
    #expect((result.status == 0) == hasImport, "\(result.errors)")
    #expect(result.errors.contains("generic type 'Future'") == !hasImport)
  }

  @Test func aClientBuildsOnlyTheLibraryAndItsChainsShowNoneOfItsWorkings() throws {
    let client = Workspace.newFolder().appending(path: "Client")
    try FileManager.default.copyItem(
      at: Workspace.package.appending(path: "Tests/Fixtures/Client"), to: client)
    let (report, result) = try JSONReport.of(
      ["swift", "run", "--disable-index-store"],
      environment: ["MORTAL_PATH": Workspace.package.path], directory: client)
    #expect(result.output == "4\n")
    #expect(
      report.findings.map(\.links) == [
        [
          "Client.Producer.promise", "Mortal.Promise<Swift.Int>.future",
          "closure in Producer.start().self",
        ]
      ])

    let built = try FileManager.default.subpathsOfDirectory(
      atPath: client.appending(path: ".build").path)
    let modules = built.filter { $0.hasSuffix(".o") }.compactMap {
      $0.firstMatch(of: /(\w+)\.build\//)?.1
    }
    #expect(Set(modules) == ["Client", "Mortal"])
  }
}
