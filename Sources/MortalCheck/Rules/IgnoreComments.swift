import MortalReport

/// The `mortal:ignore` comments of a project.
struct IgnoreComments {
  /// A note for each comment that names an unknown rule.
  private(set) var notes: [String] = []

  /// For each line, the rules that are silenced there. ``Name/none`` stands for every rule.
  private var rulesByLine: [SourceLocation: [Name]] = [:]
  private let nibFiles: Set<String>

  init(in evidence: Evidence) {
    nibFiles = Set(evidence.nibs.map { $0.location(line: nil).file })
    let known = Set(Rule.ofSource.map { Name($0.rawValue) } + [.none])
    for file in evidence.project.files {
      for comment in file.facts.ignoreComments {
        let line = SourceLocation(file: file.path, line: Int(comment.line))
        // Only the first word must be a rule. A later word such as `long-lived` begins the reason.
        if rulesByLine[line] == nil, !known.contains(comment.rule) {
          let name = evidence.project.spelling(of: comment.rule)
          notes.append(
            "the mortal:ignore for \(file.path):\(comment.line) names '\(name)', which is not a rule"
          )
        }
        rulesByLine[line, default: []].append(comment.rule)
      }
    }
  }

  func silences(_ finding: Finding) -> Bool {
    guard let site = finding.site else { return false }
    let rule = Name(finding.rule.rawValue)
    // Xcode drops comments from a nib. So a finding there is silenced at its class, and by name.
    if nibFiles.contains(site.file) {
      return rules(at: finding.chain.last?.location).contains(rule)
    }
    return rules(at: site).contains { $0 == rule || $0 == .none }
  }

  private func rules(at location: SourceLocation?) -> [Name] {
    guard let location else { return [] }
    return rulesByLine[SourceLocation(file: location.file, line: location.line)] ?? []
  }
}
