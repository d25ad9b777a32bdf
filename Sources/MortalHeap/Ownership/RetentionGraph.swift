import MortalGraph
import MortalHeapGraph

/// Tells which edges of a heap really hold their targets, and where paths should begin.
///
/// A heap has many words that only look like references. ``Ownership`` follows them all, so that it
/// never calls a live object leaked. A path that is shown to people must leave them out.
struct RetentionGraph {
  /// What following an edge needs to know about a type, with no names to copy.
  private struct TypeFacts {
    let isRaw: Bool
    let isRoot: Bool
    let isPendingWork: Bool
    let isGone: Bool
    let isPart: Bool
    let isHandle: Bool

    init(_ type: NodeType) {
      isRaw = !type.kind.isSwiftObject
      isRoot = type.root != nil
      isPendingWork = type.root?.isPendingWork == true
      isGone = type.isGone
      isPart = type.mark == .part
      isHandle = type.mark == .handle
    }
  }

  let heap: HeapGraph
  let ownership: Ownership

  /// The roots that are in use, in order.
  private let roots: [Node]
  private let factsOfType: [TypeFacts]
  private let isLabelAnonymous: [Bool]
  /// How many blocks have each object as their context. A block owns that, though no type says so.
  private var blockCounts: [Node: Int] = [:]

  init(of heap: HeapGraph, ownership: Ownership) {
    self.heap = heap
    self.ownership = ownership
    isLabelAnonymous = heap.labels.map { $0 == .anonymous }
    factsOfType = heap.types.map(TypeFacts.init)
    roots = heap.nodes { $0.root != nil }.filter(ownership.inUse.contains)
    for block in heap.nodes(where: { $0.kind == .block }) {
      for edge in heap.links.edges(from: block) where heap.label(of: edge).closure != nil {
        blockCounts[heap.links.target(of: edge), default: 0] += 1
      }
    }
  }

  // MARK: Roots

  /// The roots in use that pass a test, in order.
  func roots(where test: (Root) -> Bool) -> [Node] {
    let passes = heap.types.map { $0.root.map(test) ?? false }
    return roots.filter { passes[heap.typeIndex(of: $0)] }
  }

  /// The nodes that stay in use whatever points at them.
  var anchors: [Node] { heap.tracingRoots + ownership.inconsistent }

  func isPendingWork(_ node: Node) -> Bool { facts(node).isPendingWork }

  private func facts(_ node: Node) -> TypeFacts { factsOfType[heap.typeIndex(of: node)] }

  // MARK: Edges

  /// Whether an edge may be one of the reasons why its target is alive.
  ///
  /// A word of unknown type is not, if typed references explain the target's whole count.
  func holds(_ hop: Hop) -> Bool {
    switch heap.strength(of: hop.edge) {
    case .strong: return true
    case .weak, .unowned: return false
    case .unsafe, .guessed: break
    }
    let target = heap.target(of: hop)
    let source = facts(hop.source)
    if source.isGone { return false }
    if facts(target).isPart, source.isRaw, !source.isPart, !source.isPendingWork { return false }
    let unexplained = ownership.unexplainedCount(of: target)
    guard unexplained > 0 else { return heap[target].strongCount == 0 }
    return heap.kind(of: hop.source) == .block || unexplained > blockCounts[target, default: 0]
  }

  /// Like ``holds(_:)``, but a path enters a timer or a task only from the user's own reference to
  /// it.
  func owns(_ hop: Hop) -> Bool {
    guard holds(hop) else { return false }
    let target = heap.target(of: hop)
    let source = facts(hop.source)
    guard facts(target).isRoot else { return !facts(target).isHandle || !source.isRaw }
    if source.isHandle { return true }
    if heap.kind(of: target) != .instance { return false }
    if heap.strength(of: hop.edge) == .strong { return heap.type(of: hop.source).involvesUser }
    return source.isRoot && heap.root(at: hop.source)?.kind == .global
  }

  /// Whether a hop leaves memory that nothing is known about, such as the padding after an object.
  func isAnonymous(_ hop: Hop) -> Bool {
    let source = facts(hop.source)
    if source.isRoot { return false }
    guard source.isRaw else { return isLabelAnonymous[heap.labelIndex(of: hop.edge)] }
    return !source.isGone && !source.isPart && !source.isHandle
      && heap.kind(of: hop.source) != .block
  }

  func leadsToUsedNode(_ hop: Hop) -> Bool { ownership.inUse.contains(heap.target(of: hop)) }

  // MARK: Paths

  /// The best path to every node in use: from the root that says most, through the fewest guesses.
  ///
  /// - Parameter trustingTypesFirst: Whether a longer path of typed references beats a guessed one.
  func tree(trustingTypesFirst: Bool = false) -> SearchTree {
    // A task or a timer is a better start than whatever has its handle.
    func isPlain(_ hop: Hop) -> Bool {
      !facts(heap.target(of: hop)).isRoot && holds(hop) && !isAnonymous(hop) && leadsToUsedNode(hop)
    }
    var tree = SearchTree(graph: heap.links)
    let waves: [[Root.Kind]] = [
      [.global], [.task, .timer, .dispatchSource, .observer], [.stack], [.library],
    ]
    for kinds in waves {
      tree.grow(from: roots { kinds.contains($0.kind) }) {
        (!trustingTypesFirst || heap.strength(of: $0.edge) == .strong) && isPlain($0)
      }
      if trustingTypesFirst { tree.widen(following: isPlain) }
    }
    // What is left is reached only in ever more doubtful ways.
    tree.widen { holds($0) && leadsToUsedNode($0) }
    tree.grow(from: anchors) { holds($0) && leadsToUsedNode($0) }
    tree.widen { heap.strength(of: $0.edge).keepsInUse && leadsToUsedNode($0) }
    return tree
  }

  /// The objects that a task, a dispatch source or a timer that fires once has captured weakly.
  ///
  /// Where such work may be out of sight, any weak reference could be its.
  var weaklyAwaited: Set<Node> {
    func weakTargets(of edges: some Sequence<Int>) -> Set<Node> {
      Set(edges.lazy.filter { heap.strength(of: $0) == .weak }.map(heap.links.target(of:)))
    }
    guard heap.rootQuality.showsAllWork else { return weakTargets(of: heap.labelOfEdge.indices) }
    var tree = SearchTree(graph: heap.links)
    let work = roots {
      $0.kind == .task || $0.kind == .dispatchSource || $0 == .timer(repeats: false)
    }
    tree.grow(from: work) {
      holds($0) && !isAnonymous($0) && heap.kind(of: heap.target(of: $0)) != .instance
    }
    return weakTargets(of: tree.order.lazy.flatMap(heap.links.edges(from:)))
  }
}
