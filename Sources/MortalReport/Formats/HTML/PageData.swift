/// What the page's script reads. Unlike the JSON format, it may change with every release.
struct PageData: Encodable {
  struct Location: Encodable {
    let file: String
    let line: Int
    let column: Int?
  }

  struct Step: Encodable {
    let holder: String
    let name: String
    /// `nil` for a lone holder.
    let edge: String?
    let remarks: [String]
    let frames: [String]
    let isToBreak: Bool
    let place: Location?
  }

  struct Card: Encodable {
    let id: String
    let rule: String
    let message: String
    let fix: String
    /// A confidence, `toolchain`, or for what is no fault, `answer`.
    let grade: String
    /// Whether it is a leak of the toolchain's that is not worth opening.
    let isMinor: Bool

    let count: Int
    let bytes: Int
    let steps: [Step]
    let isLoop: Bool
    let target: String?
    let caption: String?
    let doubt: String?
    let otherChains: [String]
    let similarChains: [String]
    let allocations: [String]
    let tests: [String]
    let place: Location?
    let keeps: [TypeRow]
    let programs: [String]
    let addresses: [String]?
  }

  struct TypeRow: Encodable {
    let type: String
    let name: String
    let count: Int
    let bytes: Int
    var retainedBytes: Int?
    /// Whether it is a class of the user's; `nil` where that is not known.
    var isUsers: Bool?
  }

  struct Share: Encodable {
    let label: String
    let bytes: Int
    let color: Int
  }

  private static let linesAround = 2
  private static let longestLine = 400
  private static let placesShown = 10

  let title: String
  let detail: String
  var notes: [String]
  var errors: [String] = []
  var cards: [Card] = []
  var rules: [String: Rule.Help] = [:]
  /// By file, and then by number.
  var lines: [String: [String: String]] = [:]
  var census: [TypeRow]?
  var memory: [Share]?
  var isChange = false
  var flame: FlameData?
  var allocationFlame: FlameData?
  var chart: [ChartLine]?

  init(_ census: Census) {
    title = census.verdict
    detail = [census.program].extent
    notes = census.notes
    errors = census.gaps.map(\.explanation)
    self.census = census.rows.map {
      TypeRow(
        type: $0.type, name: $0.shortType, count: $0.count, bytes: $0.bytes,
        retainedBytes: census.hasTotals ? $0.retainedBytes : nil)
    }
    guard census.hasTotals else { return }
    memory = Self.shares(of: census.memory)
    draw(census.trees, of: "memory")
  }

  private mutating func draw(_ trees: MemoryTrees?, of subject: String) {
    flame = trees.map { FlameData($0.byHolder, title: "Who holds the \(subject)") }
    let estimate = trees?.isEstimate == true ? ", estimated from samples" : ""
    allocationFlame = trees?.byAllocation.map {
      FlameData($0, title: "Where the \(subject) was allocated" + estimate)
    }
  }

  private static func shares(of account: MemoryAccount) -> [Share] {
    MemoryAccount.Part.allCases.enumerated().compactMap { color, part in
      account.bytes[part].flatMap {
        $0 == 0 ? nil : Share(label: part.title, bytes: $0, color: color)
      }
    }
  }

  init(_ report: Report, sources: SourceLines) {
    let findings = report.findings
    title = "\(report.verdict(on: findings)) in \(report.subject)"
    detail = [
      report.sources.map(Self.extent) ?? report.programs.extent,
      report.baseline.map { "\($0.known.grouped) known from the baseline" },
    ]
    .compactMap { $0 }.joined(separator: "; ")
    notes = report.warnings + report.notes
    isChange = report.change != nil
    memory = report.change.map(Self.shares(of:))
    draw(report.trees, of: report.change == nil ? "memory" : "growth")
    chart = report.watch.map { ChartLine.all(for: findings, in: $0) }
    errors = report.errors + report.gaps.map(\.explanation)
    var sources = sources
    for finding in findings {
      cards.append(card(for: finding, sources: &sources))
      rules[finding.rule.rawValue] = finding.rule.help
    }
  }

  private static func extent(of sources: SourceSummary) -> String {
    "read \(sources.swiftFiles.counting("Swift file")), "
      + "\(sources.objectiveCFiles.counting("Objective-C file")) and "
      + sources.nibs.counting("nib")
  }

  private mutating func card(for finding: Finding, sources: inout SourceLines) -> Card {
    let drawing = Drawing(finding.chain)
    let steps = drawing.steps.map { step in
      Step(
        holder: step.link.holder, name: step.link.shortHolder,
        edge: step.hasEdge ? step.link.phrase : nil, remarks: step.remarks,
        frames: step.link.otherFrames.map { text, location in
          text + (location.map { " at " + $0.shortText } ?? "")
        },
        isToBreak: step.isBlamed, place: quote(step.link.location, from: &sources))
    }
    let keeps = finding.retained.map {
      TypeRow(
        type: $0.type, name: $0.shortType, count: $0.count, bytes: $0.bytes, isUsers: $0.isUsers)
    }
    return Card(
      id: finding.fingerprint.description, rule: finding.rule.rawValue, message: finding.message,
      fix: finding.fix.text,
      grade: Self.grade(of: finding), isMinor: finding.isMinor,
      count: finding.count, bytes: finding.bytes, steps: steps, isLoop: drawing.isLoop,
      target: finding.chain.target ?? finding.chain.keptObject, caption: drawing.caption,
      doubt: finding.doubt,
      otherChains: finding.otherChains.map { "\($0.chain.outline); \($0.fix.text)" },
      similarChains: finding.similarChains.map { "\($0.count.grouped) × \($0.chain.outline)" },
      allocations: (finding.allocations?.byPlace ?? []).prefix(Self.placesShown).map(\.sentence),
      tests: finding.tests ?? [],
      place: quote(finding.location, from: &sources), keeps: keeps, programs: finding.programs,
      addresses: finding.addresses?.map(\.asAddress))
  }

  private static func grade(of finding: Finding) -> String {
    if finding.isToolchain { return "toolchain" }
    return finding.rule.isAnswer ? "answer" : finding.confidence.rawValue
  }

  /// Adds the lines around a location to the page.
  private mutating func quote(_ location: SourceLocation?, from sources: inout SourceLines)
    -> Location?
  {
    guard let location else { return nil }
    let file = location.file
    let line = location.line
    if sources.line(line, of: file) != nil {
      for number in line - Self.linesAround...line + Self.linesAround
      where lines[file]?[String(number)] == nil {
        guard let text = sources.line(number, of: file) else { continue }
        lines[file, default: [:]][String(number)] = text.shortened(to: Self.longestLine)
      }
    }
    return Location(file: file, line: line, column: sources.column(of: location))
  }
}
