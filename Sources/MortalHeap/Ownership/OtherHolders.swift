import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Finds the further ways to objects that several holders keep, so that cutting one frees nothing.
struct OtherHolders {
  /// References of one kind need one fix, and so count once.
  private struct Kind: Hashable {
    let target: Node
    let holderType: Int
    let label: Int
  }

  private static let mostKinds = 64

  private let tree: SearchTree
  private var arrivals: [Node: [Hop]] = [:]

  /// - Parameter holds: Whether a reference from a node of the tree counts.
  init(of objects: [Node], in tree: SearchTree, heap: HeapGraph, holds: (Hop) -> Bool) {
    self.tree = tree
    guard !objects.isEmpty else { return }
    var isWanted = NodeSet(capacity: heap.links.nodeCount)
    for object in objects { isWanted.insert(object) }
    var seen = Set<Kind>()
    for source in tree.order {
      for edge in heap.links.edges(from: source)
      where isWanted.contains(heap.links.target(of: edge)) {
        let hop = Hop(source: source, edge: edge)
        let kind = Kind(
          target: heap.target(of: hop), holderType: heap.typeIndex(of: source),
          label: heap.labelIndex(of: edge))
        // The elements of two arrays look alike, though different properties hold the arrays.
        let isCarried = heap.kind(of: source) == .carrier
        guard tree.arrival(at: kind.target) != hop, holds(hop),
          isCarried || seen.insert(kind).inserted,
          arrivals[kind.target, default: []].count < Self.mostKinds
        else { continue }
        arrivals[kind.target, default: []].append(hop)
      }
    }
  }

  /// The paths to an object besides the tree's own. A part that points back at it gives none.
  func paths(to object: Node) -> [[Hop]] {
    arrivals[object, default: []].map { tree.path(to: $0.source) + [$0] }
      .filter { path in !path.contains { $0.source == object } }
  }
}
