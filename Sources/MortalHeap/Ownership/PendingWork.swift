import MortalGraph
import MortalRuntime

extension RetentionGraph {
  /// The objects that work which is still to come has itself captured without owning them.
  ///
  /// That work is a task, a dispatch source, a timer that fires once, a block on a queue, an
  /// operation or a thread. Where it may be out of sight, any weak reference could be its.
  var weaklyAwaited: Set<Node> {
    func targets(of edges: some Sequence<Int>, heldBy strengths: [Strength]) -> Set<Node> {
      Set(
        edges.lazy.filter { strengths.contains(heap.strength(of: $0)) }.map(heap.links.target(of:)))
    }
    guard heap.rootQuality.showsAllWork else {
      return targets(of: heap.labelOfEdge.indices, heldBy: [.weak])
    }
    let work = roots {
      $0.kind == .task || $0.kind == .dispatchSource || $0 == .timer(repeats: false)
    }
    var tree = SearchTree(graph: heap.links)
    tree.grow(from: work + workHandedToTheToolchain) {
      holds($0) && !isAnonymous($0) && heap.kind(of: heap.target(of: $0)) != .instance
        && leadsToUsedNode($0)
    }
    return targets(
      of: tree.order.lazy.flatMap(heap.links.edges(from:)), heldBy: [.weak, .unowned, .unsafe])
  }

  /// The blocks, operations and threads that a queue or a stack has. One that only lies in a
  /// property or a global has not been started, or has ended.
  private var workHandedToTheToolchain: [Node] {
    let isBlock = heap.types.map { $0.kind == .block }
    let runsLater = heap.types.map(\.runsWorkLater)
    let isRunner = heap.types.map {
      ($0.kind == .raw || $0.runsWorkLater || $0.isOperationQueue) && $0.root?.kind != .global
    }
    var work: [Node] = []
    for source in ownership.inUse where isRunner[heap.typeIndex(of: source)] {
      for edge in heap.links.edges(from: source) {
        let target = heap.links.target(of: edge)
        let type = heap.typeIndex(of: target)
        guard isBlock[type] || runsLater[type], ownership.inUse.contains(target) else { continue }
        if heap.strength(of: edge) == .strong || holds(Hop(source: source, edge: edge)) {
          work.append(target)
        }
      }
    }
    return work
  }
}
