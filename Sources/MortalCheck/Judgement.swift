import MortalReport

/// What the rules make of a project's files.
struct Judgement: Sendable {
  private(set) var findings: [SourceFinding] = []
  /// The findings that a `mortal:ignore` comment takes out.
  private(set) var silenced: [Finding] = []
  private(set) var notes: [String] = []

  init(of contents: ProjectContents, given evidence: Evidence, configuration: Configuration) {
    let comments = IgnoreComments(in: evidence)
    let testFiles = Set(evidence.project.files.filter(\.isTest).map { normalized($0.path) })
    for rule in SourceRules.all where !configuration.disabled.contains(rule.rule) {
      for var found in rule.findings(in: evidence) {
        if testFiles.contains(found.finding.site?.file ?? "") { found.isOnlyInTests = true }
        if comments.silences(found.finding) {
          silenced.append(found.finding)
        } else {
          findings.append(found)
        }
      }
    }

    notes = comments.notes
    addNotes(on: evidence, immortal: configuration.immortal)
    addNotes(onLimitsOf: evidence)
    for (path, reason) in contents.buildFacts().failures {
      notes.append("cannot tell from '\(path)' which nibs are loaded: \(reason)")
    }
  }

  private mutating func addNotes(on evidence: Evidence, immortal: [String]) {
    for text in immortal {
      let name = Name(text)
      if !evidence.project.types.contains(where: { $0.name == name }) {
        notes.append("'immortal' names '\(text)', but the checked files have no such type")
      }
    }
    let nibsNameClasses = evidence.nibs.contains {
      $0.nib.objects.contains { $0.customClass != nil }
    }
    if nibsNameClasses, evidence.project.files.isEmpty {
      notes.append("no source was given, so the nibs could not be checked against their classes")
    }
  }

  /// Counts whatever may have kept a finding from being made.
  private mutating func addNotes(onLimitsOf evidence: Evidence) {
    let analysis = evidence.analysis
    func describe(_ functions: some Collection<Function>) -> String? {
      functions.min { $0.number < $1.number }.map {
        "\(functions.count.counting("function")), such as \(evidence.project.spelling(of: $0))"
      }
    }
    if let functions = describe(evidence.partlySearchedFunctions) {
      notes.append(
        "looked for cycles through only the first \(CycleFinder.edgeLimit.grouped) references of "
          + functions)
    }
    if let functions = describe(analysis.truncatedFunctions) {
      notes.append(
        "some references were too many or too long to follow into the callers of " + functions)
    }
    if analysis.tooDeepCallCount > 0 {
      notes.append(
        "did not follow \(analysis.tooDeepCallCount.counting("call")) nested more than "
          + "\(Analysis.callDepthLimit) calls deep")
    }
    let unfollowed = analysis.usage.calls.unfollowedCallCount
    if unfollowed > 0 {
      notes.append(
        "could not resolve \(unfollowed.counting("call")) with a closure or self among the "
          + "arguments, so a leak through such a call would be missed")
    }
  }
}

/// A path as findings spell it.
func normalized(_ path: String) -> String { SourceLocation(file: path, line: 1).file }
