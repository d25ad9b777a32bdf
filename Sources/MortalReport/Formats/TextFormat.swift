/// Writes a report for people.
package struct TextFormat {
  /// The ANSI codes for each kind of text.
  enum Style: String {
    case error = "1;31"
    case warning = "1;33"
    case success = "32"
    case strong = "1"
    case faint = "2"
    case link = "31"
    case place = "36"
  }

  private static let typesShown = 6
  private static let longestType = 60
  static let answersShown = 10

  private let usesColor: Bool

  package init(usesColor: Bool) { self.usesColor = usesColor }

  package func render(_ report: Report) -> String {
    if let sources = report.sources { return render(report, of: sources) }
    let findings = report.findings
    var lines = report.warnings.map { styled("warning:", .warning) + " " + $0.asPlainText }
    // A watch is about what lasts, and its first and last looks say little about that.
    if let change = report.change, report.watch == nil { lines += render(change: change) }
    lines += render(findings.filter { !$0.isMinor }, in: report)
    lines += report.watch.map(render(plateausOf:)) ?? []
    lines += findings.filter(\.isMinor).map { finding in
      let holders = finding.chain.map(\.shortHolder).joined(separator: " → ")
      return render(note: "inside the toolchain's libraries, \(finding.message): \(holders)")
    }
    lines += report.notes.map(render(note:))
    lines += report.gaps.map(render(gap:))
    lines += report.errors.map(render(error:))
    return (lines + [summary(of: report, findings: findings)]).joined(separator: "\n") + "\n"
  }

  /// One line that says why mortal could not do its job.
  package func render(error: String) -> String {
    "mortal: " + styled("error:", .error) + " " + error.asPlainText
  }

  package func render(gap: Gap) -> String {
    styled("incomplete:", .warning) + " " + gap.explanation.asPlainText
  }

  func render(note: String) -> String { styled("note:", .strong) + " " + note.asPlainText }

  /// Every fault is shown, and every task. Of the paths that answer a question, only the largest
  /// are.
  private func render(_ findings: [Finding], in report: Report) -> [String] {
    var shown = findings[...]
    if let largest = findings.first, largest.rule.isAnswer, largest.rule != .task {
      shown = shown.prefix(Self.answersShown)
      if largest.rule == .growth {
        shown = shown.prefix { $0.bytes >= largest.bytes / 100 || $0.trend != nil }
      }
    }
    let hasSeveralPrograms = Set(report.programs.map(\.name)).count > 1
    var lines = shown.flatMap { render($0, namingPrograms: hasSeveralPrograms) + [""] }

    let rest = findings.dropFirst(shown.count)
    if !rest.isEmpty {
      let bytes = rest.reduce(0) { $0 + $1.bytes }
      let size = rest.allSatisfy(\.hasKnownSize) ? " (\(bytes.asByteCount))" : ""
      lines += ["and \(rest.count.counting("more path"))\(size), which --format json lists", ""]
    }
    return lines
  }

  private func render(_ finding: Finding, namingPrograms: Bool) -> [String] {
    var lines = [headline(of: finding, namingPrograms: namingPrograms)]
    // The first lines of the drawing may be other people's.
    let authors = Set(finding.chain.map(\.author))
    if let location = finding.location, authors.isSuperset(of: [.user, .dependency]) {
      lines.append("   at " + styled("\(location.file):\(location.line)", .place))
    }
    // The message of a watch has named a lone holder already.
    let isSaid =
      finding.trend != nil && finding.chain.shape == .holderAlone && finding.chain[0].task == nil
    if !isSaid { lines += drawing(of: finding.chain) }
    if !finding.similarChains.isEmpty {
      let count = finding.similarChains.reduce(0) { $0 + $1.count }
      lines.append(
        "   the count includes \(count.grouped) with the same cause on \(finding.similarChains.count.counting("other chain")), which --format json lists"
      )
    }

    if let doubt = finding.doubt { lines.append("   perhaps no leak: " + doubt.asPlainText) }

    // A suspect gets fewer lines, since it may be no fault at all.
    let isFirm = finding.confidence != .suspect
    if finding.rule.isAnswer || finding.rule == .taskPile
      || isFirm && ![.dangling, .deepDeinit, .lostMemory].contains(finding.rule)
    {
      if !finding.retained.isEmpty, !isSaid { lines.append(retained(by: finding)) }
    }
    lines += origins(of: finding)
    if !finding.fix.isEmpty, isFirm || ![.cycle, .unreachable].contains(finding.rule) {
      lines.append("   fix: " + finding.fix.text.asPlainText)
    }
    for other in finding.otherChains {
      lines +=
        ["   also kept by:"] + drawing(of: other.chain) + ["   fix: " + other.fix.text.asPlainText]
    }
    if let addresses = finding.addresses {
      lines.append("   addresses: " + addresses.map(\.asAddress).joined(separator: " "))
    }
    return lines
  }

  private func headline(of finding: Finding, namingPrograms: Bool) -> String {
    if finding.rule.isAnswer { return styled(finding.message, .strong) }
    let severity =
      finding.confidence == .suspect || finding.isToolchain
      ? styled("warning:", .warning) : styled("error:", .error)
    let programs = namingPrograms ? " in " + finding.programs.joined(separator: ", ") : ""
    let message = styled(
      (finding.isToolchain ? "inside the toolchain's libraries, " : "") + finding.message
        + programs, .strong)
    return "\(severity) \(message) [\(finding.rule.rawValue), \(finding.confidence.rawValue)]"
  }

  private func retained(by finding: Finding) -> String {
    let ordered = finding.retained.filter(\.isUsers) + finding.retained.filter { !$0.isUsers }
    let shown = ordered.prefix(Self.typesShown).map {
      ($0.count == 0 ? ($0.type == "raw memory" ? "more " : "a larger ") : "\($0.count.grouped) × ")
        + Self.abridged($0.shortType)
    }
    let rest = finding.retained.count - shown.count
    return "   keeps: " + shown.joined(separator: ", ").asPlainText
      + (rest > 0 ? ", and \(rest.counting("more type"))" : "")
  }

  /// A library's generic arguments can fill several lines.
  private static func abridged(_ type: String) -> String {
    guard type.count > longestType, let open = type.firstIndex(of: "<"),
      let close = type.lastIndex(of: ">"), open < close
    else { return type }
    return type[...open] + "…" + type[close...]
  }

  private func summary(of report: Report, findings: [Finding]) -> String {
    let isClean = findings.allSatisfy(\.isMinor) && report.isComplete
    let verdict = styled(report.verdict(on: findings), isClean ? .success : .strong)
    return "mortal: \(verdict) in \(report.subject.asPlainText)"
      + Self.knownClause(of: report) + "; " + report.programs.extent
      + (report.errors.isEmpty
        ? "" : ", but could not look at \(report.errors.count.counting("program"))")
  }

  /// The part of a summary that counts what a baseline took out; empty with no baseline.
  static func knownClause(of report: Report) -> String {
    report.baseline.map { ", and \($0.known.grouped) known from the baseline" } ?? ""
  }

  func styled(_ text: String, _ style: Style) -> String {
    usesColor && !text.isEmpty
      ? "\u{1b}[\(style.rawValue)m\(text.asPlainText)\u{1b}[0m" : text.asPlainText
  }
}
