/// Writes a report for people.
package struct TextFormat {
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
  private static let answersShown = 10

  private let usesColor: Bool

  package init(usesColor: Bool) { self.usesColor = usesColor }

  package func render(_ report: Report) -> String {
    if let sources = report.sources { return render(report, of: sources) }
    let findings = report.findings
    let namesPrograms = Set(report.programs.map(\.name)).count > 1
    var lines: [String] = []
    let own = findings.filter { !$0.isToolchain }
    var shown = own.first?.rule.isAnswer == true ? own.prefix(Self.answersShown) : own[...]
    if let largest = own.first, largest.rule == .growth {
      shown = shown.prefix { $0.bytes >= largest.bytes / 100 }
    }
    for finding in shown { lines += render(finding, namingPrograms: namesPrograms) + [""] }
    if own.count > shown.count {
      let rest = own[shown.count...]
      let bytes = rest.reduce(0) { $0 + $1.bytes }
      let size = rest.allSatisfy(\.hasKnownSize) ? " (\(bytes.asByteCount))" : ""
      lines += ["and \(rest.count.counting("more path"))\(size), which --format json lists", ""]
    }
    lines += findings.filter(\.isToolchain).map { finding in
      styled("note:", .strong)
        + " inside the toolchain's libraries, \(finding.message.asPlainText): "
        + finding.chain.map(\.shortHolder).joined(separator: " → ").asPlainText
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

  private func render(_ finding: Finding, namingPrograms: Bool) -> [String] {
    let isSuspect = finding.confidence == .suspect
    let programs = namingPrograms ? " in " + finding.programs.joined(separator: ", ") : ""
    var lines = [
      styled(isSuspect ? "warning:" : "error:", isSuspect ? .warning : .error) + " "
        + styled(finding.message + programs, .strong)
        + " [\(finding.rule.rawValue), \(finding.confidence.rawValue)]"
    ]
    if finding.rule.isAnswer { lines = [styled(finding.message, .strong)] }
    lines += drawing(of: finding)
    if let doubt = finding.doubt { lines.append("   perhaps no leak: " + doubt.asPlainText) }
    if !isSuspect && finding.rule != .dangling || finding.rule.isAnswer {
      lines.append(retained(by: finding))
    }
    if !isSuspect || finding.rule != .cycle && finding.rule != .unreachable {
      lines.append("   fix: " + finding.fix.asPlainText)
    }
    if let addresses = finding.addresses {
      lines.append("   addresses: " + addresses.map(\.asAddress).joined(separator: " "))
    }
    return lines
  }

  private func retained(by finding: Finding) -> String {
    let ordered = finding.retained.filter(\.isUsers) + finding.retained.filter { !$0.isUsers }
    let shown = ordered.prefix(Self.typesShown).map {
      $0.count == 0 ? "a larger \($0.shortType)" : "\($0.count.grouped) × \($0.shortType)"
    }
    let rest = finding.retained.count - shown.count
    return "   keeps: " + shown.joined(separator: ", ").asPlainText
      + (rest > 0 ? ", and \(rest.counting("more type"))" : "")
  }

  private func summary(of report: Report, findings: [Finding]) -> String {
    let isClean = findings.allSatisfy(\.isToolchain) && report.isComplete
    let verdict = styled(report.verdict(on: findings), isClean ? .success : .strong)
    return "mortal: \(verdict) in \(report.subject.asPlainText)"
      + Self.knownClause(of: report) + "; " + Self.extent(of: report.programs)
      + (report.errors.isEmpty
        ? "" : ", but could not look at \(report.errors.count.counting("program"))")
  }

  /// The part of a summary that counts what a baseline took out; empty with no baseline.
  static func knownClause(of report: Report) -> String {
    report.baseline.map { ", and \($0.known.grouped) known from the baseline" } ?? ""
  }

  /// How much was looked at, and for how long that stopped the program.
  package static func extent(of programs: [ProgramSummary]) -> String {
    let (objects, bytes) = (
      programs.reduce(0) { $0 + $1.objects }, programs.reduce(0) { $0 + $1.bytes }
    )
    let pause = programs.last?.pauseMilliseconds.map { " in a pause of \($0) ms" } ?? ""
    return "looked at \(objects.counting("object")) (\(bytes.asByteCount))" + pause
  }

  func styled(_ text: String, _ style: Style) -> String {
    usesColor && !text.isEmpty
      ? "\u{1b}[\(style.rawValue)m\(text.asPlainText)\u{1b}[0m" : text.asPlainText
  }
}

extension UInt {
  var asAddress: String { "0x" + String(self, radix: 16) }
}
