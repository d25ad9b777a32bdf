import Foundation
import MortalReport
import TestSupport
import Testing

/// What becomes of output on its way to a terminal, a pipe or a file.
@Suite struct OutputTests {
  @Test func noFormatLetsANameCommandATerminal() throws {
    var report = Hostile.report
    var inToolchain = Finding(
      rule: .lingering, confidence: .proved, statement: Hostile.name,
      at: .init(file: Hostile.name, line: 1),
      chain: Hostile.findings[1].chain, fix: Hostile.findings[1].fix)
    inToolchain.isToolchain = true
    report.add([inToolchain])
    let texts = try [
      TextFormat(usesColor: false).render(report), JSONFormat.render(report),
      SARIFFormat(version: "1.0.0", anchor: nil, sources: Hostile.sources).render(report),
      HTMLFormat(sources: Hostile.sources).render(report), DOTFormat.render(report),
      Baseline(accepting: report).text, GitHubFormat.render(report),
    ]
    for text in texts {
      #expect(text.contains("onerror"))
      #expect(!text.unicodeScalars.contains(where: "\u{1b}\u{9b}\u{202e}".unicodeScalars.contains))
    }
  }

  @Test func noNameBeginsAWorkflowCommandOrEndsAProperty() {
    var report = Report()
    let name = "a,b::100%\n::error::b"
    report.add([
      Finding(
        rule: .outletCycle, confidence: .suspect, statement: name, at: .init(file: name, line: 2),
        chain: .loop([]), fix: Fix())
    ])
    let expected = #"""
      ::warning file=a%2Cb%3A%3A100%25\u{a}%3A%3Aerror%3A%3Ab,line=2,\#
      title=mortal%3A outlet-cycle%2C suspect::a,b::100%25\u{a}::error::b
      ::notice title=mortal::1 finding

      """#
    #expect(GitHubFormat.render(report) == expected)
  }

  @Test func aPageQuotesOnlySourceLinesAndOnlyNearTheirLines() throws {
    var report = Report()
    report.add(
      ["A.swift", "secrets.env"].map { file in
        Finding(
          rule: .outletCycle, confidence: .proved, statement: "", at: .init(file: file, line: 1),
          chain: .loop([]), fix: Fix())
      })
    let sources = SourceLines { Array("first of \($0)\n\n\nfourth".utf8) }
    let page = try HTMLFormat(sources: sources).render(report)
    #expect(page.contains("first of A.swift"))
    #expect(!page.contains("first of secrets.env") && !page.contains("fourth"))
  }

  @Test(arguments: [
    "--help", "leaks $1", "census $1 --format html", "export $1 --format heapsnapshot",
    "snapshot $1 -o -", "nib show Examples/Inspector.xib", "run -o - -- $2",
  ])
  func aClosedPipeEndsACommandQuietlyEvenIfItsSignalIsIgnored(words: String) throws {
    // Descriptor 5 is a pipe whose only reader has gone.
    let script = """
      trap '' PIPE; exec 5> >(:); wait $!
      exec "$0" \(words) >&5
      """
    let program = Workspace.products.appending(path: "LeakyWall").path
    let result = try Child.run(["bash", "-c", script, Workspace.mortal, Wall.snapshot, program])
    #expect(result.status == -SIGPIPE && result.errors.isEmpty, "\(result)")
  }

  @Test(arguments: ["leaks --format html", "export --format heapsnapshot"])
  func aFileThatDoesNotFitKeepsItsEarlierContents(words: String) throws {
    let file = try "earlier".saved(as: "output")
    let script = #"trap '' XFSZ; ulimit -f 8; exec "$0" \#(words) "$1" -o "$2""#
    let result = try Child.run(["bash", "-c", script, Workspace.mortal, Wall.snapshot, file.path])
    #expect(result.status == 2 && result.errors.contains("file too large"))
    #expect(try String(contentsOf: file, encoding: .utf8) == "earlier")
    let folder = file.deletingLastPathComponent().path
    #expect(try FileManager.default.contentsOfDirectory(atPath: folder) == ["output"])
  }
}
