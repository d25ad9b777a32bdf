extension TextFormat {
  /// Writes findings in source as a compiler would, so that Xcode and editors show them in place.
  func render(_ report: Report, of sources: SourceSummary) -> String {
    let findings = report.findings.sorted { $0.sourceOrder < $1.sourceOrder }
    var lines = findings.flatMap { render(inSource: $0) + [""] }
    lines += sources.problems.map { problem in
      styled("\(problem.file):\(problem.line ?? 1):1:", .strong) + " "
        + render(
          note: (problem.partlyRead ? "only partly checked: " : "not checked: ") + problem.reason)
    }
    lines += report.notes.map(render(note:)) + report.errors.map(render(error:))
    lines.append(summary(of: report, findings: findings, sources: sources))
    return lines.joined(separator: "\n") + "\n"
  }

  private func render(inSource finding: Finding) -> [String] {
    let place = finding.location.map { "\($0.file):\($0.line):\($0.column ?? 1):" } ?? "mortal:"
    var lines = [
      [
        styled(place, .strong), styled("warning:", .warning), styled(finding.message, .strong),
        "[\(finding.rule.rawValue), \(finding.confidence.rawValue)]",
      ].joined(separator: " ")
    ]
    lines += drawing(of: finding.chain)
    if let doubt = finding.doubt { lines.append("   may be fine: " + doubt.asPlainText) }
    return lines + ["   fix: " + finding.fix.text.asPlainText]
  }

  private func summary(of report: Report, findings: [Finding], sources: SourceSummary) -> String {
    let verdict = styled(
      report.verdict(on: findings),
      findings.isEmpty && sources.problems.isEmpty ? .success : .strong)
    let counts = [
      (sources.swiftFiles, "Swift file"), (sources.objectiveCFiles, "Objective-C file"),
      (sources.nibs, "nib"),
    ]
    let checked = counts.filter { count, _ in count > 0 }.map { count, noun in count.counting(noun)
    }
    var summary = "mortal: \(verdict)" + Self.knownClause(of: report)
    if sources.silenced > 0 { summary += ", and \(sources.silenced.grouped) silenced" }
    summary += "; checked " + checked.joined(separator: ", ")
    if !sources.problems.isEmpty {
      summary += ", but could not fully read \(sources.problems.count.counting("file"))"
    }
    return summary
  }
}

extension Finding {
  fileprivate var sourceOrder: (file: String, line: Int, column: Int, fingerprint: Fingerprint) {
    (location?.file ?? "", location?.line ?? 0, location?.column ?? 0, fingerprint)
  }
}
