extension TextFormat {
  /// Writes findings in source as a compiler would, so that Xcode and editors show them in place.
  func render(_ report: Report, of sources: SourceSummary) -> String {
    let findings = report.findings.sorted { left, right in
      let (first, second) = (left.location, right.location)
      return (first?.file ?? "", first?.line ?? 0, first?.column ?? 0, left.fingerprint)
        < (second?.file ?? "", second?.line ?? 0, second?.column ?? 0, right.fingerprint)
    }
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
    lines += drawing(of: finding)
    if let doubt = finding.doubt { lines.append("   perhaps no fault: " + doubt.asPlainText) }
    return lines + ["   fix: " + finding.fix.asPlainText]
  }

  private func summary(of report: Report, findings: [Finding], sources: SourceSummary) -> String {
    let verdict = styled(
      report.verdict(on: findings),
      findings.isEmpty && sources.problems.isEmpty ? .success : .strong)
    let counts = [
      (sources.swiftFiles, "Swift file"), (sources.objectiveCFiles, "Objective-C file"),
      (sources.nibs, "nib"),
    ]
    return "mortal: \(verdict)" + Self.knownClause(of: report)
      + (sources.silenced > 0 ? ", and \(sources.silenced.grouped) silenced" : "") + "; checked "
      + counts.filter { $0.0 > 0 }.map { $0.counting($1) }.joined(separator: ", ")
      + (sources.problems.isEmpty
        ? "" : ", but could not fully read \(sources.problems.count.counting("file"))")
  }
}
