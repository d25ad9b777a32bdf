import Foundation
import MortalReport
import TestSupport
import Testing

@Suite struct ExportTests {
  private static let hasGraphviz = Workspace.isCI || Child.canRun("dot", "-V")

  /// The lines of text in the picture that Graphviz draws.
  private func drawnTexts(_ file: URL) throws -> [String] {
    let result = try Child.run(["dot", "-Tsvg", file.path])
    try #require(result.status == 0 && !result.errors.contains("Warning"), "\(result.errors)")
    let entities = [
      ("lt", "<"), ("gt", ">"), ("quot", "\""), ("#39", "'"), ("#45", "-"), ("amp", "&"),
    ]
    return result.output.matches(of: /<text[^>]*>([^<]*)</).map { match in
      entities.reduce(String(match.1)) { $0.replacing("&\($1.0);", with: $1.1) }
    }
  }

  @Test(.enabled(if: hasGraphviz, "needs Graphviz"))
  func graphvizDrawsTheLeaksAndWhatIsInUse() throws {
    let texts = try drawnTexts(Wall.file("export", format: "dot"))
    let wanted = ["WallScreen", ".onPost", "WallScreen.swift:8", "captures self", "1 × Clock"]
    #expect(wanted.filter { !texts.contains($0) } == [])
    #expect(texts.contains { $0.hasPrefix("5 of 5 findings") })
  }

  @Test(.enabled(if: hasGraphviz, "needs Graphviz"))
  func aLargeGraphIsCutDownAndHostileNamesStayText() throws {
    var report = Hostile.report
    for rule in [Rule.cycle, .holder] {
      report.add(
        (1...1000).map { number in
          let link = ChainLink(holder: "T", shortHolder: "T\(number)", via: "a", phrase: ".a")
          return Finding(
            rule: rule, confidence: .suspect, names: ["\(number)"],
            chain: Chain([link], shape: .holderAlone),
            fix: Fix())
        })
    }
    let texts = try drawnTexts(DOTFormat.render(report).saved(as: "hostile.dot"))
    #expect(texts.contains(Hostile.shown) && texts.count < 600)
    #expect(texts.contains { $0.contains(" of 1,006 findings, and 75 paths") })
  }

  @Test(.enabled(if: Browser.isInstalled, "needs Chromium"))
  func chromesOwnReaderFindsOurObjectsAndEdges() throws {
    struct Heap: Decodable {
      let problems: [String]
      let counts, edges, retained: [String: Int]
    }
    let text = try String(contentsOf: Wall.file("export", format: "heapsnapshot"), encoding: .utf8)
    let browser = try Browser()
    try browser.open(
      "devtools://devtools/bundled/entrypoints/heap_snapshot_worker/heap_snapshot_worker.js")
    let reader = try Workspace.text(of: "Tests/Fixtures/Browser/read-heapsnapshot.js")
    let heap: Heap = try browser.value("(\(reader))(\(text.asJSONString))")

    #expect(heap.problems == [])
    #expect(heap.counts["LeakyWall.Post"] == 100 && heap.counts["LeakyWall.WallScreen"] == 50)
    for edge in [
      "WallScreen property connection Connection", "Post property parent Post",
      "Connection property onPost (closure in WallScreen.open()) WallScreen",
      "Swift.Array<AnyObject> element 0 Post",
    ] {
      #expect(heap.edges[edge] == 50, "\(edge) among \(heap.edges)")
    }
    let cycles = try JSONReport.answering("leaks", Wall.snapshot).findings.filter {
      $0.rule == "cycle"
    }
    #expect(heap.retained["(leaked)"] == cycles.reduce(0) { $0 + $1.bytes })
  }

  @Test func aFormatIsNeededAndIsOfferedOnlyWhereItMakesSense() throws {
    let snapshot = try Wall.snapshot
    for (words, cause) in [
      (["export", snapshot], "missing '--format"),
      (["export", snapshot, "--format", "dot", "-o", snapshot], "would replace"),
      (["export", "missing", "-o", "/no/folder/a.dot"], "cannot write to '/no/folder/a.dot'"),
      (["census", snapshot, "--format", "sarif"], "takes text, json, html."),
      (["nib", "show", "Examples/Inspector.xib", "--format", "html"], "takes text, json."),
    ] {
      let result = try Child.run([Workspace.mortal] + words)
      #expect(result.status == 2 && result.errors.contains(cause), "\(result.errors)")
    }
  }
}
