import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

/// Finds `unowned` and `unowned(unsafe)` references, in objects that are in use, to ones that are
/// gone.
enum DanglingRule {
  /// References that are alike make one finding.
  private struct Kind: Hashable {
    let holderType: Int
    let label: Int
    let isSurelyInUse: Bool
  }

  static func paths(in retention: RetentionGraph) -> [RetainPath] {
    let heap = retention.heap
    let references = danglingReferences(in: heap)
    guard !references.isEmpty else { return [] }

    func isFollowed(_ hop: Hop) -> Bool {
      retention.holds(hop) && !retention.isAnonymous(hop) && retention.leadsToUsedNode(hop)
    }
    // Dispatch keeps cancelled work until its time has come, and never runs it. So what only a
    // block or a source reaches is not surely in use.
    var tree = SearchTree(graph: heap.links)
    for kinds: [Root.Kind] in [[.global, .task, .timer, .observer], [.stack]] {
      let roots = retention.roots { kinds.contains($0.kind) && !$0.isBusyThread }
      tree.grow(from: roots) { hop in
        let target = heap.target(of: hop)
        return isFollowed(hop) && heap.kind(of: target) != .block
          && heap.root(at: target)?.kind != .dispatchSource
      }
    }
    let surelyInUse = tree
    tree.grow(from: retention.roots { $0.kind == .dispatchSource }, following: isFollowed)
    tree.widen(following: isFollowed)

    let groups = Dictionary(grouping: references.filter { tree.contains($0.source) }) {
      Kind(
        holderType: heap.typeIndex(of: $0.source), label: heap.labelIndex(of: $0.edge),
        isSurelyInUse: surelyInUse.contains($0.source))
    }
    return groups.map { kind, references in
      path(for: references, isSurelyInUse: kind.isSurelyInUse, in: tree, of: heap)
    }
  }

  private static func danglingReferences(in heap: HeapGraph) -> [Hop] {
    let isCandidate = heap.labels.map {
      $0.strength == .unowned || $0.strength == .unsafe && $0.field.slot == .property
    }
    guard isCandidate.contains(true) else { return [] }
    let isGone = heap.types.map(\.isGone)
    var references: [Hop] = []
    var unownedEdges: [Node: Int] = [:]
    for node in heap.links.nodes {
      for edge in heap.links.edges(from: node) where isCandidate[heap.labelIndex(of: edge)] {
        let target = heap.links.target(of: edge)
        guard isGone[heap.typeIndex(of: target)] else { continue }
        references.append(Hop(source: node, edge: edge))
        if heap.strength(of: edge) == .unowned { unownedEdges[target, default: 0] += 1 }
      }
    }
    // An object has one more unowned count until its `deinit` ends, while its children are torn
    // down.
    return references.filter { reference in
      let target = heap.target(of: reference)
      return heap[target].bytes == 0 || unownedEdges[target, default: 0] > heap[target].unownedCount
    }
  }

  private static func path(
    for references: [Hop], isSurelyInUse: Bool, in tree: SearchTree, of heap: HeapGraph
  ) -> RetainPath {
    // The finding is about the reference, so its chain begins at the nearest object.
    var hops = [references[0]]
    while heap.kind(of: hops[0].source) != .instance, let earlier = tree.arrival(at: hops[0].source)
    {
      hops.insert(earlier, at: 0)
    }
    let start = hops[0].source

    var doubt: String?
    if heap.hasExited {
      doubt = "the program ended without reading the reference"
    } else if !isSurelyInUse || heap.root(at: start)?.kind == .task {
      doubt = "the work that holds the reference may have been cancelled"
    }
    let firmness: Confidence =
      heap.strength(of: references[0].edge) == .unowned ? .proved : .probable
    return RetainPath(
      rule: .dangling, confidence: doubt == nil ? firmness : .suspect, start: start, hops: hops,
      count: references.count, retained: Array(Set(references.map(\.source))), doubt: doubt)
  }
}
