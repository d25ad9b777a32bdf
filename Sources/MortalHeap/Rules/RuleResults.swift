import MortalGraph
import MortalHeapGraph

/// Runs every rule on a graph. A new rule is added here.
struct RuleResults {
  let leaked: LeakedGraph
  /// What no root keeps.
  private(set) var leaks: [Leak]
  /// What a root keeps, and should not.
  private(set) var paths: [RetainPath]
  /// Blocks that the program may have lost, and that are too few to make a finding.
  let fewLostBlocks: [Node]
  /// How many stuck tasks keep nothing of the user's, and are too few to make a finding.
  private(set) var fewStuckTasks = 0

  var heap: HeapGraph { leaked.heap }

  /// - Parameter stackNames: Names the stacks of some blocks, if any were recorded.
  init(of heap: HeapGraph, stackNames: ([Node]) -> StackNames? = { _ in nil }) {
    leaked = LeakedGraph(of: heap)
    let retention = RetentionGraph(of: heap, ownership: leaked.ownership)

    let mayOpen = !heap.hasExited && !leaked.heads.isEmpty
    let cycles = CycleRule.leaks(in: leaked, awaited: mayOpen ? retention.weaklyAwaited : [])
    leaks = cycles + UnreachableRule.leaks(in: leaked, besides: cycles)
    // Only a proof needs no roots.
    if heap.rootQuality == .missing {
      leaks = leaks.map {
        $0.confidence == .probable
          ? $0.doubted(because: "memory that could not be read may hold it") : $0
      }
    }

    let lost = LostMemoryRule.paths(in: leaked, stackNames: stackNames)
    fewLostBlocks = lost.filter(\.isOnlyCounted).flatMap(\.retained)
    paths =
      DanglingRule.paths(in: retention) + DeepDeinitRule.paths(in: heap)
      + lost.filter { !$0.isOnlyCounted }
    // These search the whole heap, which is of no use if no work is pending.
    let hasFinishedChildren = heap.types.contains { $0.mark == .finishedChild }
    guard hasFinishedChildren || !retention.roots(where: \.isPendingWork).isEmpty else { return }
    let stuck = StuckTaskRule(retention)
    let lingering = LingeringRule(retention, usable: stuck.usable).result
    paths += lingering.paths
    // With memory that could not be seen, something there may yet resume a task.
    guard heap.rootQuality.showsAllWork else { return }
    paths +=
      TaskPileRule(retention) { stuck.usable.contains($0) && !lingering.holders.contains($0) }.paths
    var stuckPaths = stuck.paths
    fewStuckTasks = stuckPaths.filter(\.isOnlyCounted).reduce(0) { $0 + $1.count }
    stuckPaths.removeAll(where: \.isOnlyCounted)
    leaks = AwaitedCycles.move(from: leaks, to: &stuckPaths, in: leaked)
    paths += stuckPaths
  }

  /// The blocks that the findings will count.
  var nodes: [Node] { leaked.retained(by: leaks.flatMap(\.groups)) + paths.flatMap(\.retained) }

  /// The references that the findings will show.
  var hops: [Hop] { leaks.flatMap(\.hops) + paths.flatMap(\.allHops) }

  /// The code that the findings will mention.
  var sites: Set<CodeSite> {
    heap.sites(on: paths).union(leaks.flatMap { heap.sites(on: $0.hops, from: $0.example) })
  }
}

extension HeapGraph {
  func sites(on paths: [RetainPath]) -> Set<CodeSite> {
    let others = paths.flatMap(\.otherPaths).flatMap { sites(on: $0, from: $0[0].source) }
    return Set(paths.flatMap { sites(on: $0.hops, from: $0.start) } + others)
  }
}
