import Foundation
import Testing

@testable import MortalReport

@Suite struct ReportTests {
  @Test func aCycleIsDrawnAsALoop() {
    #expect(
      TextFormat(usesColor: false).render(Sample.report([Sample.cycle()])) == """
        error: 1,000 leaked cycles keep 2,000 objects (78 KB) [cycle, proved]
           ┌─▶ Connection
           │     .onEvent
           │   closure in Connection.start(_:)    Sources/A.swift:14
           └──── captures self
           keeps: 1,000 × Connection, 1,000 × closure context
           fix: capture [weak self]

        mortal: 1 finding in App; looked at 2,500 objects (98 KB)

        """)
  }

  @Test func aCleanRunIsOneLine() {
    #expect(
      TextFormat(usesColor: false).render(Sample.report([], []))
        == "mortal: no leaks in App (2 runs); looked at 5,000 objects (195 KB)\n")
  }

  @Test func jsonHasTheFixedFields() throws {
    let text = try JSONFormat.render(Sample.report([Sample.cycle()]))
    let compact = text.split(separator: "\n").map { $0.drop { $0 == " " } }.joined()
    for part in [
      #""schema" : 1"#, #""rule" : "cycle""#, #""confidence" : "proved""#,
      #""count" : 1000,"doubt" : null,"file" : "Sources/A.swift""#, #""bytes" : 80000"#,
      #"{"author" : "user","file" : null,"guessed" : false,"holder" : "App.Connection","line" : null"#,
      #"{"bytes" : 48000,"count" : 1000,"type" : "App.Connection"}"#,
    ] {
      #expect(compact.contains(part))
    }
    #expect(!compact.contains("addresses"))
  }

  @Test func equalFindingsFromSeveralRunsAreOne() {
    let findings = Sample.report([Sample.cycle()], [Sample.cycle(), Sample.cycle("Other")]).findings
    #expect(findings.map(\.count) == [2000, 1000])
    #expect(findings[0].bytes == 160_000)
  }

  @Test func fingerprintsNeverChange() {
    #expect(Fingerprint([]).description == "cbf29ce484222325")
    #expect(Sample.cycle().fingerprint.description == "7411cf195b1ff669")
    #expect(Fingerprint(["ab", "c"]) != Fingerprint(["a", "bc"]))
  }

  @Test func twoClosuresOfOneFunctionGetDistinctFingerprints() {
    let findings = Sample.report([Sample.cycle(line: 30), Sample.cycle(line: 14)]).findings
    #expect(Set(findings.map(\.fingerprint)).count == 2)
    #expect(findings.first { $0.location?.line == 14 }?.fingerprint == Sample.cycle().fingerprint)
  }

  @Test func onlyTheUsersFindingsAtTheThresholdFail() {
    var toolchain = Sample.cycle()
    toolchain.isToolchain = true
    #expect(!Sample.report([toolchain]).hasFindings(atLeast: .suspect))
    let report = Sample.report([Sample.cycle(confidence: .probable)])
    #expect(Confidence.allCases.map(report.hasFindings(atLeast:)) == [true, true, false])
  }

  @Test(arguments: [false, true]) func namesCannotCommandATerminal(usesColor: Bool) {
    let report = Sample.report([Sample.cycle("A\u{1b}]0;x\u{7}\n\u{202e}B")])
    let text = TextFormat(usesColor: usesColor).render(report)
    #expect(text.contains(#"A\u{1b}]0;x\u{7}\u{a}\u{202e}B"#))
    #expect(!text.contains("\u{1b}]"))
  }

  @Test(arguments: [
    (1, "1 byte"), (1023, "1,023 bytes"), (1536, "1.5 KB"), (1_048_570, "1.0 MB"),
    (50 << 30, "50 GB"),
  ])
  func sizesAreRounded(bytes: Int, text: String) { #expect(bytes.asByteCount == text) }
}
