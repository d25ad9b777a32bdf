import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Explains a crash in which each object's `deinit` released the next, until the stack was full.
enum DeepDeinitRule {
  /// No program frees this many objects at once on one stack, except along a chain.
  private static let shallowestChain = 500
  private static let longestStep = 16

  static func paths(in heap: HeapGraph) -> [RetainPath] {
    guard heap.hasFaulted else { return [] }
    let stacks = heap.tracingRoots.filter { heap.root(at: $0)?.kind == .stack }
    return stacks.compactMap { path(freeing: Set(heap.targets(of: $0)), in: heap) }
  }

  private static func path(freeing nodes: Set<Node>, in heap: HeapGraph) -> RetainPath? {
    // An object that is being freed has only the name of its class left.
    let classes = Set(heap.types.filter { $0.kind == .instance }.map(\.shortName))
    let dying = nodes.filter { heap.type(of: $0).isGone }
    let byName = Dictionary(grouping: dying) { node -> String in
      if case .deinitialised(let name) = heap.type(of: node).mark { name } else { "" }
    }
    let chains = byName.filter { name, members in !name.isEmpty && members.count >= shallowestChain
    }
    let best = chains.max { left, right in
      (classes.contains(left.key) ? 1 : 0, left.value.count, right.key) < (
        classes.contains(right.key) ? 1 : 0, right.value.count, left.key
      )
    }
    guard let (name, members) = best, let first = members.min() else { return nil }

    var path = RetainPath(
      rule: .deepDeinit, confidence: .probable, start: first, hops: [], count: members.count,
      retained: members)
    // The part of the chain that is still to be freed has the types, and so shows the link.
    var rest = SearchTree(graph: heap.links)
    rest.grow(from: members.sorted()) { heap.root(at: heap.target(of: $0)) == nil }
    var finder = PathFinder(graph: heap.links)
    for survivor in rest.order.lazy.filter({ heap.type(of: $0).shortName == name }).prefix(
      longestStep)
    {
      let step = finder.shortestPath(
        from: survivor, limit: longestStep, following: { heap.strength(of: $0) == .strong },
        to: { heap[$0].type == heap[survivor].type })
      guard let step else { continue }
      path.start = survivor
      path.hops = step
      break
    }
    return path
  }
}
