import MortalGraph
import MortalHeapGraph
import MortalReport

/// Objects that a root keeps in one way, as a rule or a query found them, before that is put into
/// words.
struct RetainPath {
  var rule: Rule
  var confidence: Confidence
  var start: Node
  /// From `start` to the first of the objects, or round to `start` again.
  var hops: [Hop]
  /// How many objects are kept in this way.
  var count: Int
  /// Those objects, and all that they keep.
  var retained: [Node]
  /// Why it is only suspect, if it is.
  var doubt: String?
  var isLoop = false
  /// Further paths to the first of the objects, each of which would keep it alone.
  var otherPaths: [[Hop]] = []
  var pile: TaskPileRule.Kind?
  /// For lost memory, how many blocks there are of each size.
  var lostSizes: [Int: Int] = [:]
  /// For lost memory, where it was allocated, if that is known.
  var lostAt: LostMemoryRule.Place?
  /// Whether it is too small for a finding, so that a note only counts it.
  var isOnlyCounted = false
  /// Whether it leads to work that waits in a queue of Dispatch.
  var isQueuedWork = false
  /// Set if it is about one `async let` of the task at `start`.
  var asyncLet: Int?

  /// What a fingerprint knows lost memory by, if not by its place.
  var namesBySize: [String] { lostSizes.count == 1 ? lostSizes.keys.map(String.init) : [] }

  var allHops: [Hop] { hops + otherPaths.joined() }
}

extension [RetainPath] {
  /// The same paths, each with the other holders of its object that are in a tree.
  func withOtherHolders(in tree: SearchTree, of heap: HeapGraph, holds: (Hop) -> Bool)
    -> [RetainPath]
  {
    let ends = map { $0.hops.last.map(heap.target(of:)) }
    let holders = OtherHolders(of: ends.compactMap(\.self), in: tree, heap: heap, holds: holds)
    return zip(self, ends).map { path, end in
      var path = path
      path.otherPaths = end.map(holders.paths(to:)) ?? []
      return path
    }
  }
}

extension RetainPath {
  /// Creates the path that a search took to a node.
  init(
    _ rule: Rule, _ confidence: Confidence, to node: Node, in tree: SearchTree, count: Int,
    retained: [Node]
  ) {
    let hops = tree.path(to: node)
    self.init(
      rule: rule, confidence: confidence, start: hops.first?.source ?? node, hops: hops,
      count: count,
      retained: retained)
  }

  /// Creates the suspect path from a task to its finished children.
  init(_ rule: Rule, to finished: FinishedChildren) {
    self.init(
      rule: rule, confidence: .suspect, start: finished.hops[0].source, hops: finished.hops,
      count: finished.children.count, retained: finished.retained)
  }
}

extension Routes {
  /// A suspect path for each chosen route, which retains what lies under that route.
  func paths(to chosen: [Int], rule: Rule, doubt: String? = nil) -> [RetainPath] {
    zip(chosen, nodes(under: chosen)).map { route, nodes in
      var path = RetainPath(
        rule, .suspect, to: self[route].example, in: tree, count: self[route].count, retained: nodes
      )
      path.doubt = doubt
      return path
    }
  }
}

extension WholeHeap {
  func withOtherHolders(_ paths: [RetainPath]) -> [RetainPath] {
    paths.withOtherHolders(in: tree, of: retention.heap) { hop in
      guard retention.heap.strength(of: hop.edge) != .strong else { return true }
      // A stack has many stale words, so of the untyped words only a global's or a task's count.
      let start = retention.heap.root(at: hop.source)?.kind
      return retention.holds(hop) && (start == .global || start == .task)
    }
  }
}
