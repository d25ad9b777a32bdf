import MortalReport

/// The findings of an earlier commit, by which to tell the new findings from the old.
struct EarlierFindings {
  /// Findings are the same fault if their names are, wherever their code has moved.
  private struct Key: Hashable {
    let fingerprint: Fingerprint
    /// Set only to tell apart findings that have all their names in common.
    var fileName: Substring?
  }

  /// How many faults have one key. A finding about a scene counts each of its connections.
  private struct Count {
    var all = 0
    var firm = 0
  }

  let revision: String

  private let counts: [Key: Count]

  init(_ findings: [Finding], at revision: String) {
    self.revision = revision
    counts = Self.count(findings)
  }

  /// The findings that the earlier commit lacks, or had only as suspect.
  ///
  /// If a namesake has been added in the same file, all are new, since nothing tells which it is.
  ///
  /// - Parameter all: Every finding of today, shown or not.
  func new(among shown: [SourceFinding], all: [Finding]) -> [SourceFinding] {
    let today = Self.count(all)
    func isNew(_ part: Finding) -> Bool {
      Self.keys(of: part).allSatisfy { key in
        let now = today[key] ?? Count()
        let before = counts[key] ?? Count()
        return now.all > before.all || now.firm > before.firm
      }
    }
    return shown.filter { $0.finding.parts.contains(where: isNew) }
  }

  private static func keys(of finding: Finding) -> [Key] {
    let fileName = finding.site?.file.split(separator: "/").last ?? ""
    let fingerprint = finding.fingerprint
    return [Key(fingerprint: fingerprint), Key(fingerprint: fingerprint, fileName: fileName)]
  }

  private static func count(_ findings: [Finding]) -> [Key: Count] {
    var counts: [Key: Count] = [:]
    for finding in findings.flatMap(\.parts) {
      for key in keys(of: finding) {
        counts[key, default: Count()].all += 1
        if finding.confidence != .suspect { counts[key, default: Count()].firm += 1 }
      }
    }
    return counts
  }
}
