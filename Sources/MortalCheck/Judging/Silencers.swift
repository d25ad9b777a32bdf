import MortalReport

/// The `mortal:ignore` comments of a project.
struct Silencers {
  private var rules: [SourceLocation: [Name]] = [:]

  init(in project: Project) {
    for file in project.files {
      for silencer in file.facts.silencers {
        rules[SourceLocation(file: file.path, line: Int(silencer.line)), default: []].append(
          silencer.rule)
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
