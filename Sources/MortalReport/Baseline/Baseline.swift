/// The findings that a project has accepted for now, so that only new ones fail.
package struct Baseline: Equatable, Sendable {
  /// One place at which a fault is known. It has no line or count, so it outlasts edits.
  struct Entry: Hashable, Comparable {
    /// Text, since a later release may have rules that this one lacks.
    let rule: String
    /// The fingerprint of the finding's names, which several entries may share.
    let fingerprint: Fingerprint
    let file: String?
    /// The chain in a few words, for whoever reviews the file.
    let about: String

    static func < (left: Self, right: Self) -> Bool {
      (left.file ?? "", left.rule, left.about, left.fingerprint)
        < (right.file ?? "", right.rule, right.about, right.fingerprint)
    }
  }

  /// What a baseline did to a report.
  package struct Outcome: Encodable, Equatable, Sendable {
    /// How many findings it took out.
    package var known = 0
    /// How many of its entries matched no finding.
    package var unmatched = 0
  }

  /// What a baseline makes of some findings.
  struct Match {
    var known: Set<Finding.Identity> = []
    var unmatched = 0
    /// For each set of equal findings of which only some are known, how many are.
    var undecided: [(about: String, known: Int, found: Int)] = []
  }

  /// Findings that are equal but for their confidence, which may differ from run to run.
  private struct Fault {
    let entry: Entry
    let identities: [Finding.Identity]
  }

  private struct FaultKey: Hashable {
    let fingerprint: Fingerprint
    let location: SourceLocation?
    let variant: String?
  }

  let entries: [Entry]

  init(entries: [Entry]) { self.entries = entries.sorted() }

  init(accepting findings: some Sequence<Finding>) {
    self.init(entries: Self.faults(in: findings.flatMap(\.parts)).map(\.entry))
  }

  package var count: Int { entries.count }

  /// Finds the known findings. A finding of several parts is known only if every part is.
  func match(_ findings: some Collection<Finding>) -> Match {
    var match = match(parts: findings.flatMap(\.parts))
    let known = findings.filter { finding in
      finding.parts.allSatisfy { match.known.contains($0.identity) }
    }
    match.known = Set(known.map(\.identity))
    return match
  }

  /// Finds the known parts of findings.
  ///
  /// Findings with equal names differ only in their order, which a new one may have changed. So
  /// where there are more of them than entries, and their files and chains do not tell which is
  /// new, none counts as known: hiding the wrong one would send its author to the wrong line.
  private func match(parts findings: [Finding]) -> Match {
    let listed = Dictionary(grouping: entries, by: \.fingerprint)
    let faults = Self.faults(in: findings) { finding in
      finding.acceptedFingerprints.first { listed[$0] != nil } ?? finding.fingerprint
    }
    let found = Dictionary(grouping: faults, by: \.entry.fingerprint)
    // A baseline may list one cause several times, by chains that are now one finding.
    let occurring = Set(findings.flatMap { $0.acceptedFingerprints + $0.sharedFingerprints })
    var match = Match()
    for finding in findings
    where !finding.isToolchain && finding.sharedFingerprints.contains(where: listed.keys.contains) {
      match.known.insert(finding.identity)
    }
    for (fingerprint, entries) in listed {
      let faults = found[fingerprint] ?? []
      if faults.isEmpty, occurring.contains(fingerprint) { continue }

      guard faults.count > entries.count else {
        match.known.formUnion(faults.flatMap(\.identities))
        match.unmatched += entries.count - faults.count
        continue
      }
      let alike = Dictionary(grouping: faults, by: \.entry).filter { entry, alike in
        alike.count <= entries.count { $0 == entry }
      }
      let certain = alike.values.flatMap { $0 }
      match.known.formUnion(certain.flatMap(\.identities))
      if certain.count < entries.count {
        let about = (entries.first { alike[$0] == nil } ?? entries[0]).about
        match.undecided.append(
          (about, entries.count - certain.count, faults.count - certain.count))
      }
    }
    match.undecided.sort(by: <)
    return match
  }

  /// One fault for each fingerprint and place.
  private static func faults(
    in findings: some Sequence<Finding>,
    knownBy fingerprint: (Finding) -> Fingerprint = \.fingerprint
  ) -> [Fault] {
    let groups = Dictionary(grouping: findings.filter { !$0.isToolchain }) {
      FaultKey(fingerprint: fingerprint($0), location: $0.location, variant: $0.variant)
    }
    return groups.compactMap { key, findings in
      let entries = findings.map { Entry($0, fingerprint: key.fingerprint) }
      return entries.min().map { Fault(entry: $0, identities: findings.map(\.identity)) }
    }
  }
}

extension Baseline.Entry {
  fileprivate init(_ finding: Finding, fingerprint: Fingerprint) {
    // A path outside the project differs from machine to machine.
    let file = finding.location.map { $0.isAbsolute ? $0.fileName : $0.file }
    self.init(
      rule: finding.rule.rawValue, fingerprint: fingerprint, file: file, about: finding.outline)
  }
}
