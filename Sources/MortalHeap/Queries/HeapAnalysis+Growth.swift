import MortalHeapGraph
import MortalReport

extension HeapAnalysis {
  /// Finds the paths that hold more in `new` than they did in `old`.
  package init(growthFrom old: HeapSnapshot, to new: HeapSnapshot, withAddresses: Bool) {
    let old = old.tellingAuthorsApart(alsoLookingUp: old.graph.sites)
    let new = new.tellingAuthorsApart(alsoLookingUp: new.graph.sites)
    let code = new.lookUpCode(new.graph.sites)
    let growth = Growth(
      from: old.graph, oldCode: old.lookUpCode(old.graph.sites), to: new.graph, newCode: code)
    let grown = growth.paths
    let allGaps = new.gaps + old.gaps.filter { !new.gaps.contains($0) }

    let writer = FindingWriter(heap: new.graph, code: code, listsAddresses: withAddresses)
    let described = grown.map {
      (finding: writer.draft(for: $0.path).finding, path: $0.path, gains: $0.gains)
    }
    // Paths that give the same finding are merged, with their counts and gains added.
    let groups = Dictionary(grouping: described, by: \.finding.identity).values
    let findings = groups.map { duplicates in
      let count = duplicates.reduce(0) { $0 + $1.path.count }
      let memory = RetainedMemory(
        duplicates.flatMap(\.gains),
        addresses: writer.addresses(of: duplicates.flatMap(\.path.retained)),
        hasKnownSize: !allGaps.contains(where: \.hidesMemory))
      return duplicates[0].finding.occurring(count, retaining: memory)
    }
    let mentioned = new.graph.sites(on: grown.map(\.path))
    self.init(findings, in: new, mentioning: code.filter { mentioned.contains($0.key) })
    gaps = allGaps
  }
}
