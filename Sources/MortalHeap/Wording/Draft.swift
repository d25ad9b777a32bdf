import MortalReport

/// A finding before it is joined with the others that have its cause.
struct Draft {
  /// What one edit mends: some links, whatever the generic arguments of their types.
  struct Cause: Hashable {
    /// Fingerprints are made from these.
    fileprivate let names: [String]
    private let links: [LinkIdentity]

    init(links: some Collection<FoldedLink>, ending: String = "") {
      names = links.map(\.genericKey) + [ending]
      self.links = links.map(LinkIdentity.init)
    }
  }

  var finding: Finding
  var count: Int
  /// `nil` if only equal findings are to be joined.
  var cause: Cause?
}

extension [Draft] {
  private struct Key: Hashable {
    let cause: Draft.Cause?
    let rule: Rule
    let confidence: Confidence
    let doubt: String?
    let isToolchain: Bool
    let actions: [Fix.Action]

  }

  /// Makes one finding for each cause.
  ///
  /// - Parameter memory: All that the drafts at some positions keep.
  func joinedByCause(memory: (_ positions: [Int]) -> RetainedMemory) -> [Finding] {
    // Drafts that differ only in what the compiler made, such as a thunk, are equal.
    let equals = Dictionary(grouping: indices) { self[$0].finding.identity }.values
    let byCause = Dictionary(grouping: equals) { positions in
      let draft = self[positions[0]]
      return Key(
        cause: draft.cause, rule: draft.finding.rule, confidence: draft.finding.confidence,
        doubt: draft.finding.doubt,
        isToolchain: draft.finding.isToolchain, actions: draft.finding.fix.changes.map(\.action))
    }
    return byCause.flatMap { key, sets in
      let findings = sets.map { sum(of: $0, retaining: memory($0)) }
      guard let cause = key.cause else { return findings }
      guard findings.count > 1 else {
        return [Finding(joining: findings, cause: cause.names, retaining: nil)]
      }
      var joined = Finding(
        joining: findings, cause: cause.names, retaining: memory(sets.flatMap(\.self)))
      // One generic property may need one fix where it is an array, and another where it is not.
      joined.variant = key.actions.map(\.rawValue).joined(separator: " ")
      return [joined]
    }
  }

  private func sum(of positions: [Int], retaining memory: RetainedMemory) -> Finding {
    let findings = positions.map { self[$0].finding }
    // The drafts come in the order of addresses, which must not choose among them.
    var result =
      findings.min { ($1.otherChains.count, $0.fix.text) < ($0.otherChains.count, $1.fix.text) }
      ?? findings[0]
    for finding in findings { result.accept(fingerprintsOf: finding) }
    return result.occurring(positions.reduce(0) { $0 + self[$1].count }, retaining: memory)
  }
}
