/// Writes a report as the workflow commands from which GitHub Actions makes annotations.
package enum GitHubFormat {
  package static func render(_ report: Report) -> String {
    var lines = report.findings.map(annotation)
    let unread = report.sources?.problems.filter(\.partlyRead) ?? []
    lines += unread.map { problem in
      let place = SourceLocation(file: problem.file, line: problem.line ?? 1)
      return command("warning", at: place, lines: ["only partly checked: " + problem.reason])
    }
    let failures = report.errors + report.gaps.map(\.explanation)
    lines += failures.map { command("error", lines: [$0]) }
    lines += (report.warnings + report.notes).map { command("notice", lines: [$0]) }
    // The verdict can have a type's name in it, so it is a command's text too.
    lines.append(command("notice", lines: [report.verdict]))
    return lines.joined(separator: "\n") + "\n"
  }

  private static func annotation(for finding: Finding) -> String {
    let lines = [
      finding.message, finding.chain.isEmpty ? nil : "Chain: " + finding.outline,
      finding.doubt.map { "Perhaps no leak: " + $0 },
      finding.fix.isEmpty ? nil : "Fix: " + finding.fix.text,
    ]
    let title = "mortal: \(finding.rule.rawValue), \(finding.confidence.rawValue)"
    return command(
      level(of: finding), title: title, at: finding.location, lines: lines.compactMap(\.self))
  }

  private static func level(of finding: Finding) -> String {
    if finding.isToolchain || finding.rule.isAnswer { return "notice" }
    return finding.confidence == .suspect ? "warning" : "error"
  }

  /// As in `::error file=A.swift,line=3,title=mortal::text`.
  private static func command(
    _ name: String, title: String = "mortal", at location: SourceLocation? = nil, lines: [String]
  ) -> String {
    let properties = [
      location.map { "file=" + escaped($0.file, also: ":,") }, location.map { "line=\($0.line)" },
      location?.column.map { "col=\($0)" }, "title=" + escaped(title, also: ":,"),
    ]
    let message = lines.map { escaped($0, also: "") }.joined(separator: "%0A")
    return "::\(name) \(properties.compactMap(\.self).joined(separator: ","))::\(message)"
  }

  /// The runner undoes these escapes. Control characters are spelled out first, so no text can end
  /// its line and begin a command of its own.
  private static func escaped(_ text: String, also special: String) -> String {
    text.asPlainText.escaping("%" + special) { "%" + String($0.value, radix: 16, uppercase: true) }
  }
}
