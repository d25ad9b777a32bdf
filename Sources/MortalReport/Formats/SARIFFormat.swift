#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Writes a report for code-scanning services and editors.
package struct SARIFFormat {
  /// GitHub refuses a file with more results in a run, and shows no more steps of a result.
  private static let resultLimit = 25_000
  private static let stepLimit = 1000

  private let version: String
  private let anchor: String?
  private var sources: SourceLines

  /// - Parameter anchor: The file that gets the findings which have no line, since code scanning
  ///   takes none without a place. With `nil`, they go to a file named after their program.
  package init(version: String, anchor: String?, sources: SourceLines) {
    self.version = version
    self.anchor = anchor
    self.sources = sources
  }

  package consuming func render(_ report: Report) throws -> String {
    let failures = report.errors + report.gaps.map(\.explanation)
    let findings = report.findings
    let excess = findings.count - Self.resultLimit
    let limitNote = "left out the last \(excess.counting("finding")), since GitHub takes no more"
    let notes = report.notes + (excess > 0 ? [limitNote] : [])
    let notifications =
      failures.map { SARIF.Invocation.Notification(level: .error, message: .init($0)) }
      + notes.map { SARIF.Invocation.Notification(level: .note, message: .init($0)) }
    let run = SARIF.Run(
      tool: SARIF.Tool(
        driver: .init(semanticVersion: version, rules: Rule.allCases.map(Self.descriptor))),
      invocations: [
        SARIF.Invocation(
          executionSuccessful: report.isComplete, toolExecutionNotifications: notifications)
      ],
      results: findings.prefix(Self.resultLimit).map {
        result(for: $0, isNew: report.baseline != nil)
      })
    return try JSONText.readable(SARIF.Log(runs: [run]))
  }

  private static func descriptor(of rule: Rule) -> SARIF.ReportingDescriptor {
    let help = rule.help
    let words = rule.rawValue.split(separator: "-")
    return SARIF.ReportingDescriptor(
      id: rule.rawValue, name: words.map { $0.prefix(1).uppercased() + $0.dropFirst() }.joined(),
      shortDescription: .init(help.title), fullDescription: .init(help.explanation),
      help: .init(help.explanation, help.cure, "See \(rule.page) in Mortal's manual."),
      defaultConfiguration: ["level": usualLevel(of: rule)])
  }

  private static func usualLevel(of rule: Rule) -> SARIF.Level {
    if rule.isAnswer { return .note }
    return rule == .lingering || rule == .taskPile ? .warning : .error
  }

  private static func level(of finding: Finding) -> SARIF.Level {
    if finding.isToolchain || finding.rule.isAnswer { return .note }
    return finding.confidence == .suspect ? .warning : .error
  }

  private mutating func result(for finding: Finding, isNew: Bool) -> SARIF.Result {
    let standIn = SourceLocation(file: anchor ?? finding.programs.first ?? "unknown", line: 1)
    let place = physicalLocation(of: finding.location ?? standIn)
    let fingerprint = finding.fingerprint.description
    return SARIF.Result(
      ruleId: finding.rule.rawValue, ruleIndex: Rule.allCases.firstIndex(of: finding.rule) ?? -1,
      level: Self.level(of: finding),
      message: Self.message(for: finding),
      locations: [
        SARIF.Location(
          physicalLocation: place, logicalLocations: finding.chain.last.map(Self.logicalLocations))
      ], codeFlows: codeFlow(for: finding, fallingBackOn: place).map { [$0] },
      fixes: fix(for: finding).map { [$0] },
      // GitHub's upload adds `primaryLocationLineHash`, and warns about one that it did not make.
      partialFingerprints: ["mortal/v1": fingerprint],
      baselineState: isNew && !finding.isToolchain ? "new" : nil,
      properties: .init(
        confidence: finding.confidence.rawValue, count: finding.count, bytes: finding.bytes,
        toolchain: finding.isToolchain, programs: finding.programs,
        addresses: finding.addresses?.map(\.asAddress)))
  }

  private static func message(for finding: Finding) -> SARIF.Message {
    let lines = [
      (finding.isToolchain ? "Inside the toolchain's libraries, " : "") + finding.message,
      finding.chain.isEmpty ? nil : "Chain: " + finding.outline,
      finding.allocations?.byPlace.first.map { "Allocated: " + $0.sentence },
      finding.tests.flatMap { $0.isEmpty ? nil : "Tests: " + $0.joined(separator: ", ") },
      finding.doubt.map { "Perhaps no leak: " + $0 },
      finding.fix.isEmpty ? nil : "Fix: " + finding.fix.text,
      finding.location == nil
        ? "No source line is known for this finding, so this location is a placeholder." : nil,
    ]
    let others = finding.otherChains.map { "Also: \($0.chain.outline). Fix: \($0.fix.text)" }
    return SARIF.Message(lines: lines.compactMap { $0 } + others)
  }

  private mutating func codeFlow(for finding: Finding, fallingBackOn place: SARIF.PhysicalLocation)
    -> SARIF.CodeFlow?
  {
    let steps = Drawing(finding.chain).steps.prefix(Self.stepLimit).map { step in
      let link = step.link
      let words =
        [step.hasEdge ? link.sentence : link.shortHolder] + step.remarks
        + (step.isBlamed ? ["(the link to break)"] : [])
      return SARIF.CodeFlow.Step(
        location: SARIF.Location(
          physicalLocation: link.location.map { physicalLocation(of: $0) } ?? place,
          logicalLocations: Self.logicalLocations(of: link),
          message: .init(words.joined(separator: " "))),
        importance: step.isBlamed ? "essential" : "important")
    }
    return steps.isEmpty ? nil : SARIF.CodeFlow(threadFlows: [.init(locations: steps)])
  }

  /// A finding's edits are all in one file.
  private mutating func fix(for finding: Finding) -> SARIF.Fix? {
    guard let first = finding.edits.first else { return nil }
    let replacements = finding.edits.map { edit in
      var region = physicalLocation(of: edit.start).region
      region.endLine = edit.end.line
      region.endColumn = sources.column(of: edit.end)
      return SARIF.Fix.Replacement(deletedRegion: region, insertedContent: ["text": edit.text])
    }
    let file = physicalLocation(of: first.start).artifactLocation
    return SARIF.Fix(
      description: .init(finding.fix.changes.first?.advice ?? ""),
      artifactChanges: [.init(artifactLocation: file, replacements: replacements)])
  }

  private static func logicalLocations(of link: ChainLink) -> [SARIF.Location.Logical] {
    [.init(name: link.shortHolder, fullyQualifiedName: link.holder)]
  }

  private mutating func physicalLocation(of location: SourceLocation) -> SARIF.PhysicalLocation {
    var reference = URLComponents()
    reference.path = location.file
    if location.isAbsolute {
      reference.scheme = "file"
      reference.host = ""
    }
    return SARIF.PhysicalLocation(
      artifactLocation: .init(
        uri: reference.string ?? "",
        uriBaseId: location.isAbsolute ? nil : "%SRCROOT%"),
      region: .init(startLine: max(1, location.line), startColumn: sources.column(of: location)))
  }
}
