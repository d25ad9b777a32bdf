import MortalReport

/// The `mortal:ignore` comments of a project.
struct Silencers {
  private var rules: [SourceLocation: [Name]] = [:]

  /// One for each comment that names no rule that there is.
  private(set) var notes: [String] = []

  init(in project: Project) {
    let known = Set(Rule.ofSource.map { Name($0.rawValue) } + [.none])
    for file in project.files {
      for silencer in file.facts.silencers {
        let place = SourceLocation(file: file.path, line: Int(silencer.line))
        // A later word that is no rule begins the reason.
        if rules[place] == nil, !known.contains(silencer.rule) {
          let name = project.spelling(of: silencer.rule, in: file)
          notes.append(
            "the mortal:ignore for \(file.path):\(silencer.line) names '\(name)', which is no rule")
        }
        rules[place, default: []].append(silencer.rule)
      }
    }
  }

  /// Xcode drops comments from a nib, so a finding there is silenced at the class that it names.
  func silence(_ finding: Finding) -> Bool {
    let isInNib = finding.site.flatMap { Source.Kind(path: $0.file) } == .nib
    guard let place = isInNib ? finding.chain.last?.location : finding.site else { return false }
    return rules[SourceLocation(file: place.file, line: place.line), default: []].contains {
      $0 == Name(finding.rule.rawValue) || $0 == .none && !isInNib
    }
  }
}
