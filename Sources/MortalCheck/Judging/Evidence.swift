import MortalReport

/// All that the rules may look at.
final class Evidence {
  static let doubtInTests = "only a test does this"

  let project: Project
  let analysis: Analysis
  let nibs: [ProjectNib]
  /// Whether some nib could not be read, so that what it connects is unknown.
  let lacksNibs: Bool
  /// Set if some source could not be read at all, so that a class may have more than it seems to.
  let doubtAboutSources: String?
  /// Whether over a quarter of the Objective-C implementations count references by hand.
  let mostlyCountsByHand: Bool
  let releases: Releases
  let lifetimes: Lifetimes
  let cycles: [Cycle]

  init(project: Project, nibs: [ProjectNib], unread: [Source], configuration: Configuration) {
    (self.project, self.nibs) = (project, nibs)
    lacksNibs = unread.contains { $0.kind == .nib }
    doubtAboutSources = unread.first { $0.kind != .nib }.map {
      "\($0.path), which could not be read, may declare it"
    }
    let headers = project.files.filter { !$0.facts.instructions.isEmpty }.map(\.facts.header)
    mostlyCountsByHand =
      headers.count(where: \.countsReferencesByHand) * 4 > headers.count(where: \.isObjectiveC)
    analysis = Analysis(of: project, keeps: configuration.keeps)
    releases = Releases(analysis: analysis)
    lifetimes = Lifetimes(
      analysis: analysis, nibs: nibs, immortal: Set(configuration.immortal.map { Name($0) }))
    cycles = CycleFinder(analysis: analysis, releases: releases, lifetimes: lifetimes).cycles()
  }
}

/// One rule of `mortal check`.
protocol CheckRule {
  static var rule: Rule { get }
  static func findings(in evidence: Evidence) -> [Finding]
}

extension CheckRule {
  /// A finding with a doubt is only suspect. Its fingerprint comes from the names in its chain.
  static func finding(
    _ statement: String, at site: SourceLocation, chain: [ChainLink], target: String? = nil,
    fix: String, confidence: Confidence = .probable, doubt: String? = nil
  ) -> Finding {
    var finding = Finding(
      rule: rule, confidence: doubt == nil ? confidence : .suspect,
      names: chain.flatMap { [$0.holder, $0.via] } + [target ?? ""], chain: chain, fix: fix)
    (finding.statement, finding.site, finding.doubt) = (statement, site, doubt)
    (finding.target, finding.loopLength) = (target, target == nil ? chain.count : nil)
    return finding
  }
}

extension Place {
  var location: SourceLocation {
    SourceLocation(file: file.path, line: Int(position.line), column: Int(position.column))
  }

  /// As in `Screen.swift:12`.
  var shortText: String { "\(file.path.pathComponents.last ?? ""):\(position.line)" }
}
