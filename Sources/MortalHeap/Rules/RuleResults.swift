import MortalHeapGraph

/// Runs every rule on a graph. A new rule is added here.
struct RuleResults {
  let leaked: LeakedGraph
  /// What no root keeps.
  private(set) var leaks: [Leak]
  /// What a root keeps, and should not.
  private(set) var paths: [RetainPath]

  init(of heap: HeapGraph) {
    leaked = LeakedGraph(of: heap)
    let retention = RetentionGraph(of: heap, ownership: leaked.ownership)

    let cycles = CycleRule.leaks(in: leaked, awaited: heap.hasExited ? [] : retention.weaklyAwaited)
    leaks = cycles + UnreachableRule.leaks(in: leaked, besides: cycles)
    // Only a proof needs no roots.
    if heap.rootQuality == .missing {
      leaks = leaks.map {
        $0.confidence == .probable
          ? $0.doubted(because: "memory that could not be read may hold it") : $0
      }
    }

    paths = DanglingRule.paths(in: retention)
    // These two search the whole heap, which is of no use if no work is pending.
    if !retention.roots(where: \.isPendingWork).isEmpty {
      let stuck = StuckTaskRule(retention)
      // With memory that could not be seen, something there may yet resume a task.
      if heap.rootQuality.showsAllWork { paths += stuck.paths }
      paths += LingeringRule(retention, usable: stuck.usable).paths
    }
  }

  /// The code that the findings will mention.
  var sites: Set<CodeSite> {
    let hops = leaks.lazy.flatMap { $0.loop + $0.pathToUser }
    return leaked.heap.sites(on: paths).union(
      hops.compactMap { leaked.heap.label(of: $0.edge).closure })
  }
}

extension HeapGraph {
  func sites(on paths: [RetainPath]) -> Set<CodeSite> {
    Set(paths.flatMap { sites(on: $0.hops, from: $0.start) })
  }
}
