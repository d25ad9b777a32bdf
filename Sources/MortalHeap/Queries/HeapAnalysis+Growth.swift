import MortalGraph
import MortalReport

extension HeapAnalysis {
  /// Finds the paths that hold more in `new` than they did in `old`.
  package init(growthFrom old: HeapSnapshot, to new: HeapSnapshot, withAddresses: Bool) {
    let closures = new.describe(new.graph.sites)
    let growth = Growth(
      old: old.graph, new: new.graph, closures: (old.describe(old.graph.sites), closures))
    let writer = KeepingWriter(heap: new.graph, closures: closures)
    let allGaps = new.gaps + old.gaps.filter { !new.gaps.contains($0) }
    var merged: [Finding.Identity: Finding] = [:]
    for (keeping, retained) in growth.keepings {
      var finding = writer.describe(keeping)
      finding.hasKnownSize = !allGaps.contains(where: \.hidesMemory)
      let earlier = merged[finding.identity]
      finding.count = keeping.count + (earlier?.count ?? 0)
      finding.add(retained + (earlier?.retained ?? []))
      if withAddresses {
        finding.addresses =
          (keeping.retained.map { new.graph[$0].address } + (earlier?.addresses ?? [])).sorted()
      }
      merged[finding.identity] = finding
    }
    let mentioned = KeepingWriter.sites(of: growth.keepings.map(\.keeping), in: new.graph)
    self.init(
      Array(merged.values), in: new, closures: closures.filter { mentioned.contains($0.key) })
    gaps = allGaps
  }
}

extension HeapGraph {
  /// All the code that the graph refers to.
  var sites: Set<ClosureSite> {
    Set(labels.compactMap(\.closure) + types.compactMap(\.holder?.site))
  }
}
