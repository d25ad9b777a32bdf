#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Writes a report for programs. Fields may be added, but none is ever renamed or removed.
package enum JSONFormat {
  package static func render(_ report: Report) throws -> String {
    try text(
      Document(
        findings: report.findings.map(Document.Finding.init), programs: report.programs,
        sources: report.sources, baseline: report.baseline, notes: report.notes,
        errors: report.errors))
  }

  package static func render(_ census: Census) throws -> String {
    let types = census.rows.map {
      CensusDocument.Row(
        type: $0.type, count: $0.count, bytes: $0.bytes, retainedBytes: $0.retainedBytes)
    }
    return try text(
      CensusDocument(
        types: types, memory: census.memory, programs: [census.program], notes: census.notes))
  }

  private static func text(_ document: some Encodable) throws -> String {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.prettyPrinted, .sortedKeys, .withoutEscapingSlashes]
    return String(decoding: try encoder.encode(document), as: UTF8.self) + "\n"
  }
}

/// A value that is written as `null` when it is absent, instead of being left out.
private struct Nullable<Value: Encodable>: Encodable {
  let value: Value?

  init(_ value: Value?) { self.value = value }

  func encode(to encoder: any Encoder) throws { try value.encode(to: encoder) }
}

private struct Document: Encodable {
  struct Link: Encodable {
    let holder, via: String
    let file: Nullable<String>
    let line: Nullable<Int>
    let guessed: Bool
    let repeats: Int
  }

  struct Retained: Encodable {
    let type: String
    let count, bytes: Int
  }

  struct Finding: Encodable {
    let rule, confidence, message, fingerprint, fix: String
    let count, bytes: Int
    let file, doubt, target: Nullable<String>
    let line, column, loopLength: Nullable<Int>
    let chain: [Link]
    let retained: [Retained]
    let toolchain: Bool
    let programs: [String]
    let addresses: [String]?

    init(_ finding: MortalReport.Finding) {
      (rule, confidence) = (finding.rule.rawValue, finding.confidence.rawValue)
      (message, fingerprint, fix) = (finding.message, finding.fingerprint.description, finding.fix)
      (count, bytes, target) = (finding.count, finding.bytes, Nullable(finding.target))
      (file, line) = (Nullable(finding.location?.file), Nullable(finding.location?.line))
      column = Nullable(finding.location?.column)
      (loopLength, doubt) = (Nullable(finding.loopLength), Nullable(finding.doubt))
      chain = finding.chain.map {
        Link(
          holder: $0.holder, via: $0.via, file: Nullable($0.location?.file),
          line: Nullable($0.location?.line), guessed: $0.isGuessed, repeats: $0.repeats)
      }
      retained = finding.retained.map { Retained(type: $0.type, count: $0.count, bytes: $0.bytes) }
      (toolchain, programs) = (finding.isToolchain, finding.programs)
      addresses = finding.addresses?.map(\.asAddress)
    }
  }

  let schema = 1
  let findings: [Finding]
  let programs: [ProgramSummary]
  let sources: SourceSummary?
  let baseline: Baseline.Outcome?
  let notes, errors: [String]
}

private struct CensusDocument: Encodable {
  struct Row: Encodable {
    let type: String
    let count, bytes, retainedBytes: Int
  }

  let schema = 1
  let types: [Row]
  let memory: MemorySplit
  let programs: [ProgramSummary]
  let notes: [String]
}
