/// Writes a report for programs. Fields may be added, but none is ever renamed or removed.
package enum JSONFormat {
  package static func render(_ report: Report) throws -> String {
    try JSONText.readable(
      Document(
        complete: report.isComplete, gaps: report.gaps.map(\.explanation) + report.errors,
        findings: report.findings.map(Document.Finding.init), programs: report.programs,
        sources: report.sources, baseline: report.baseline, notes: report.warnings + report.notes,
        errors: report.errors, change: report.change.map(AccountDocument.init),
        watch: report.watch.map { Document.Watch($0, bytesPerRound: report.bytesPerRound) }))
  }

  package static func render(_ census: Census) throws -> String {
    func total(_ bytes: Int?) -> Nullable<Int> { Nullable(census.hasTotals ? bytes : nil) }
    let account = AccountDocument(census.memory)
    let types = census.rows.map {
      CensusDocument.Row(
        type: $0.type, count: $0.count, bytes: $0.bytes, retainedBytes: total($0.retainedBytes))
    }
    return try JSONText.readable(
      CensusDocument(
        complete: census.gaps.isEmpty, gaps: census.gaps.map(\.explanation), types: types,
        memory: account.memory, liveBytes: account.liveBytes, threads: account.threads,
        descriptors: account.descriptors, programs: [census.program], notes: census.notes))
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
    let holder: String
    let via: String
    let file: Nullable<String>
    let line: Nullable<Int>
    let guessed: Bool
    let repeats: Int
    let author: String
    let state: String?
    let stack: [Frame]?
    let parent: Frame?
    let asyncLets: [[Frame]]?

    init(_ link: ChainLink) {
      holder = link.holder
      via = link.via
      file = Nullable(link.location?.file)
      line = Nullable(link.location?.line)
      guessed = link.isGuessed
      repeats = link.repeats
      author = link.author.rawValue
      state = link.task?.state.rawValue
      stack = link.task?.stack.map(Frame.init)
      parent = link.task?.parent.map(Frame.init)
      asyncLets = link.task?.asyncLets.map { $0.stack.map(Frame.init) }
    }
  }

  struct Frame: Encodable {
    let function: String
    let file: Nullable<String>
    let line: Nullable<Int>
    let author: String

    init(_ frame: TaskDetails.Frame) {
      function = frame.function
      file = Nullable(frame.location?.file)
      line = Nullable(frame.location?.line)
      author = frame.author.rawValue
    }
  }

  struct Allocation: Encodable {
    /// Any more stacks are summed up in one last entry, which has no frames.
    private static let mostStacks = 50

    let count: Int
    let bytes: Int
    let estimated: Bool
    let through: Nullable<String>
    let frames: [Frame]

    static func list(_ all: [MortalReport.Allocation]) -> [Allocation] {
      let rest = all.dropFirst(mostStacks).map {
        MortalReport.Allocation(
          .init(frames: []), count: $0.count, bytes: $0.bytes, isEstimate: $0.isEstimate)
      }
      return (all.prefix(mostStacks) + rest.summed).map {
        Allocation(
          count: max(0, $0.count), bytes: $0.bytes, estimated: $0.isEstimate,
          through: Nullable($0.stack.entry),
          frames: $0.stack.frames.map(Frame.init))
      }
    }
  }

  struct Change: Encodable {
    let action: String
    let subject: Nullable<String>
    let file: Nullable<String>
    let line: Nullable<Int>

    init(_ change: Fix.Change) {
      action = change.action.rawValue
      subject = Nullable(change.subject)
      file = Nullable(change.location?.file)
      line = Nullable(change.location?.line)
    }
  }

  struct OtherChain: Encodable {
    let chain: [Link]
    let fix: String
    let changes: [Change]
  }

  struct SimilarChain: Encodable {
    let chain: [Link]
    let count: Int
    let bytes: Int
  }

  struct Retained: Encodable {
    let type: String
    let count: Int
    let bytes: Int
  }

  struct Watch: Encodable {
    struct Plateau: Encodable {
      let holder: String
      let bytes: Int
    }

    let rounds: Int
    let bytesPerRound: Int
    let levelledOff: [Plateau]

    init(_ watch: WatchSummary, bytesPerRound: Int) {
      rounds = watch.rounds
      self.bytesPerRound = bytesPerRound
      levelledOff = watch.levelledOff.map { Plateau(holder: $0.holder, bytes: $0.bytes) }
    }
  }

  struct Finding: Encodable {
    let rule: String
    let confidence: String
    let message: String
    let fingerprint: String
    let fix: String
    let changes: [Change]
    let doubt: Nullable<String>
    let count: Int
    let bytes: Nullable<Int>
    let file: Nullable<String>
    let line: Nullable<Int>
    let column: Nullable<Int>
    let chain: [Link]
    let otherChains: [OtherChain]
    let similarChains: [SimilarChain]
    let target: Nullable<String>
    let loopLength: Nullable<Int>
    let retained: [Retained]
    let toolchain: Bool
    let programs: [String]
    let addresses: [String]?
    let bytesPerRound: Int?
    let allocations: [Allocation]?
    let tests: [String]?

    init(_ finding: MortalReport.Finding) {
      rule = finding.rule.rawValue
      confidence = finding.confidence.rawValue
      message = finding.message
      fingerprint = finding.fingerprint.description
      fix = finding.fix.text
      changes = finding.fix.changes.map(Change.init)
      doubt = Nullable(finding.doubt)
      count = finding.count
      bytes = Nullable(finding.hasKnownSize ? finding.bytes : nil)
      file = Nullable(finding.location?.file)
      line = Nullable(finding.location?.line)
      column = Nullable(finding.location?.column)
      chain = finding.chain.map(Link.init)
      otherChains = finding.otherChains.map {
        OtherChain(
          chain: $0.chain.map(Link.init), fix: $0.fix.text, changes: $0.fix.changes.map(Change.init)
        )
      }
      similarChains = finding.similarChains.map {
        SimilarChain(chain: $0.chain.map(Link.init), count: $0.count, bytes: $0.bytes)
      }
      target = Nullable(finding.chain.target)
      loopLength = Nullable(finding.chain.loopLength)
      retained = finding.retained.map { Retained(type: $0.type, count: $0.count, bytes: $0.bytes) }
      toolchain = finding.isToolchain
      programs = finding.programs
      addresses = finding.addresses?.map(\.asAddress)
      bytesPerRound = finding.trend == nil ? nil : finding.bytesPerRound
      allocations = finding.allocations.map(Allocation.list)
      tests = finding.tests
    }
  }

  let schema = 1
  let complete: Bool
  let gaps: [String]
  let findings: [Finding]
  let programs: [ProgramSummary]
  let sources: SourceSummary?
  let baseline: Baseline.Outcome?
  let notes: [String]
  let errors: [String]
  let change: AccountDocument?
  let watch: Watch?
}

private struct AccountDocument: Encodable {
  let memory: [String: Nullable<Int>]
  let liveBytes: Nullable<Int>
  let threads: Nullable<Int>
  let descriptors: Nullable<[String: Int]>

  init(_ account: MemoryAccount) {
    let parts = MemoryAccount.Part.allCases.map { ($0.rawValue, Nullable(account.bytes[$0])) }
    memory = Dictionary(uniqueKeysWithValues: parts + [("resident", Nullable(account.resident))])
    liveBytes = Nullable(account.live)
    threads = Nullable(account.threads)
    descriptors = Nullable(account.descriptors)
  }
}

private struct CensusDocument: Encodable {
  struct Row: Encodable {
    let type: String
    let count: Int
    let bytes: Int
    let retainedBytes: Nullable<Int>
  }

  let schema = 1
  let complete: Bool
  let gaps: [String]
  let types: [Row]
  let memory: [String: Nullable<Int>]
  let liveBytes: Nullable<Int>
  let threads: Nullable<Int>
  let descriptors: Nullable<[String: Int]>
  let programs: [ProgramSummary]
  let notes: [String]
}
