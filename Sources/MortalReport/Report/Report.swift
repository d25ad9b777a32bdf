/// Everything that one command has to say.
package struct Report {
  /// What the findings answer, which decides how they are summed up.
  package enum Question {
    case leaks
    case holders(ofType: String)
    case growth
    case tasks
    case watch(WatchSummary)
  }

  package var question = Question.leaks
  package private(set) var programs: [ProgramSummary] = []
  /// What limits the result, and how to lift each limit.
  package private(set) var notes: [String] = []
  /// What could not be looked at in the programs that were read.
  package private(set) var gaps: [Gap] = []
  /// Why a program could not be looked at.
  package var errors: [String] = []
  /// What was read, if the findings come from source and not from programs.
  package var sources: SourceSummary?
  /// How each part of the memory has changed, in a `diff` or a watch.
  package var change: MemoryAccount?
  /// Set only for a format that draws it.
  package var trees: MemoryTrees?
  /// Why the question itself may be a mistake.
  package var warnings: [String] = []
  /// What a baseline did to the report, if one was applied.
  package private(set) var baseline: Baseline.Outcome?

  private let directory: String?
  /// Every finding, known or not, with the fingerprint of its names alone.
  fileprivate var collected: [Finding.Identity: Finding] = [:]
  private var known: Set<Finding.Identity> = []

  /// Creates an empty report, which shows the files inside `directory` by their relative paths.
  package init(directory: String? = nil) { self.directory = directory }

  /// The findings that no baseline knows, the surest and then the largest first.
  ///
  /// No two have the same fingerprint, and a baseline changes none.
  package var findings: [Finding] {
    // Two closures in one function can have all their names in common. Their order sets them apart.
    var distinct: [Finding] = []
    for namesakes in Dictionary(grouping: collected.values, by: \.fingerprint).values {
      let inSourceOrder = namesakes.sorted { $0.comesBefore($1) }
      for (position, finding) in inSourceOrder.enumerated() where !known.contains(finding.identity)
      {
        distinct.append(finding.numbered(position))
      }
    }
    return distinct.sorted { left, right in
      if left.isToolchain != right.isToolchain { return right.isToolchain }
      if left.confidence != right.confidence { return left.confidence > right.confidence }
      if left.bytesPerRound != right.bytesPerRound {
        return left.bytesPerRound > right.bytesPerRound
      }
      if left.bytes != right.bytes { return left.bytes > right.bytes }
      return left.fingerprint < right.fingerprint
    }
  }

  /// All that a watch found to keep growing, and that no baseline knows.
  package var bytesPerRound: Int { findings.reduce(0) { $0 + $1.bytesPerRound } }

  /// Whether everything was looked at, so that having no finding means something.
  package var isComplete: Bool { gaps.isEmpty && errors.isEmpty }

  /// Whether any new finding of the user's is at least as sure as `threshold`.
  package func hasFindings(atLeast threshold: Confidence) -> Bool {
    collected.contains { identity, finding in
      !finding.isToolchain && finding.confidence >= threshold && !known.contains(identity)
    }
  }

  /// Takes the findings that a baseline knows out of the report, and counts them.
  package mutating func setAside(_ baseline: Baseline) {
    let match = baseline.match(collected.values)
    known = match.known
    self.baseline = Baseline.Outcome(known: known.count, unmatched: match.unmatched)
    for (about, known, found) in match.undecided {
      note(
        "the baseline accepts \(known.grouped) of \(found.grouped) findings with the same names "
          + "and cannot tell which, so all are shown: \(about)")
    }
    // A finding that did not occur may only have been out of sight.
    guard match.unmatched > 0, isComplete else { return }
    note(
      "the baseline lists \(match.unmatched.counting("finding")) that did not occur; "
        + "--write-baseline drops what has been fixed")
  }

  /// Adds findings. One that an earlier program had too is counted together with that.
  package mutating func add(_ findings: [Finding], in program: ProgramSummary? = nil) {
    if let program { programs.append(program) }
    for var finding in findings {
      if let directory { finding.makePaths(relativeTo: directory) }
      if let earlier = collected[finding.identity] { finding.absorb(earlier) }
      if let name = program?.name, !finding.programs.contains(name) {
        finding.programs.append(name)
      }
      collected[finding.identity] = finding
    }
  }

  package mutating func add(_ gap: Gap) {
    if !gaps.contains(gap) { gaps.append(gap) }
  }

  package mutating func note(_ text: String) {
    if !notes.contains(text) { notes.append(text) }
  }
}

extension Baseline {
  /// Accepts every finding of the user's in a report, those that were known already included.
  package init(accepting report: Report) { self.init(accepting: report.collected.values) }
}
