import MortalGraph

/// Tells which edges of a heap really hold their targets, and where paths should begin.
struct Holdings {
  let heap: HeapGraph
  let ownership: Ownership
  /// The holders that are in use, in order.
  let holders: [Node]

  /// By type, so that following an edge copies no names.
  private let facts:
    [(isRaw: Bool, isPendingWork: Bool, isUsers: Bool, isStart: Bool, mark: NodeType.Mark?)]

  /// How many blocks have each object as their context. A block owns that, though no type says so.
  private var blockCounts: [Node: Int] = [:]
  /// By label.
  private let isNameless: [Bool]

  init(of heap: HeapGraph, ownership: Ownership) {
    (self.heap, self.ownership) = (heap, ownership)
    isNameless = heap.labels.map { $0 == EdgeLabel(strength: .guessed, place: Place()) }
    facts = heap.types.map {
      (
        !$0.kind.isSwiftObject, $0.holder?.isPendingWork == true, $0.isUserClass, $0.holder != nil,
        $0.mark
      )
    }
    holders = heap.nodes { $0.holder != nil }.filter(ownership.inUse.contains)
    for block in heap.nodes(where: { $0.kind == .block }) {
      for edge in heap.links.edges(from: block) where heap.label(of: edge).closure != nil {
        blockCounts[heap.links.target(of: edge), default: 0] += 1
      }
    }
  }

  func holder(_ node: Node) -> Holder? { heap.types[Int(heap[node].type)].holder }

  func holders(where test: (Holder) -> Bool) -> [Node] {
    let passes = heap.types.map { $0.holder.map(test) ?? false }
    return holders.filter { passes[Int(heap[$0].type)] }
  }

  func isUsers(_ node: Node) -> Bool { facts[Int(heap[node].type)].isUsers }

  func isPendingWork(_ node: Node) -> Bool { facts[Int(heap[node].type)].isPendingWork }

  func target(of hop: Hop) -> Node { heap.links.target(of: hop.edge) }

  /// Whether an edge may be one of the reasons why its target is alive.
  ///
  /// A word of unknown type is not, if typed references explain the target's whole count.
  func holds(_ hop: Hop) -> Bool {
    let node = target(of: hop)
    switch heap.strength(of: hop.edge) {
    case .strong: return true
    case .weak, .unowned: return false
    case .unsafe, .guessed: break
    }
    let (from, to) = (facts[Int(heap[hop.source].type)], facts[Int(heap[node].type)])
    if case .gone = from.mark { return false }
    if to.mark == .part, from.isRaw, from.mark != .part, !from.isPendingWork { return false }
    let unexplained = ownership.unexplainedCount(of: node)
    guard unexplained > 0 else { return heap[node].strongCount == 0 }
    return heap.kind(of: hop.source) == .block || unexplained > blockCounts[node, default: 0]
  }

  /// Like ``holds(_:)``, but a path enters a timer or a task only from the user's own reference to it.
  func owns(_ hop: Hop) -> Bool {
    guard holds(hop) else { return false }
    let node = target(of: hop)
    let (from, to) = (facts[Int(heap[hop.source].type)], facts[Int(heap[node].type)])
    guard to.isStart else { return to.mark != .handle || !from.isRaw }
    if from.mark == .handle { return true }
    if heap.kind(of: node) != .instance { return false }
    return heap.strength(of: hop.edge) == .strong
      ? heap.type(of: hop.source).involvesUser : from.isStart && holder(hop.source)?.kind == .global
  }

  /// Whether a hop leaves memory that nothing is known about, such as the padding after an object.
  func isAnonymous(_ hop: Hop) -> Bool {
    let from = facts[Int(heap[hop.source].type)]
    if !from.isRaw { return !from.isStart && isNameless[Int(heap.labelOfEdge[hop.edge])] }
    return !from.isStart && from.mark == nil && heap.kind(of: hop.source) != .block
  }

  /// The objects that a task, a dispatch source or a timer that fires once has captured weakly.
  ///
  /// Where such work may be out of sight, any weak reference could be its.
  var weaklyAwaited: Set<Node> {
    guard heap.rootQuality.showsAllWork else {
      let weakEdges = heap.labelOfEdge.indices.lazy.filter { heap.strength(of: $0) == .weak }
      return Set(weakEdges.map(heap.links.target(of:)))
    }
    var tree = SearchTree(graph: heap.links)
    let starts = holders {
      [.task, .dispatchSource].contains($0.kind) || $0.title == Frameworks.oneShotTimer
    }
    tree.grow(from: starts) {
      holds($0) && !isAnonymous($0) && heap.kind(of: target(of: $0)) != .instance
    }
    let edges = tree.order.lazy.flatMap(heap.links.edges(from:))
    return Set(edges.filter { heap.strength(of: $0) == .weak }.map(heap.links.target(of:)))
  }

  /// The best path to every node in use: from the holder that says most, through the fewest guesses.
  var tree: SearchTree { tree(trustingTypesFirst: false) }

  /// - Parameter trustingTypesFirst: Whether a longer path of typed references beats a guessed one.
  func tree(trustingTypesFirst: Bool) -> SearchTree {
    var tree = SearchTree(graph: heap.links)
    let waves: [[Holder.Kind]] = [
      [.global], [.task, .timer, .dispatchSource, .observer], [.stack], [.library],
    ]
    let isInUse = { (hop: Hop) in ownership.inUse.contains(target(of: hop)) }
    // A task or a timer is a better start than whatever has its handle.
    let isPlain = { (hop: Hop) in
      !facts[Int(heap[target(of: hop)].type)].isStart && holds(hop) && !isAnonymous(hop)
        && isInUse(hop)
    }
    for kinds in waves {
      tree.grow(from: holders { kinds.contains($0.kind) }) {
        (!trustingTypesFirst || heap.strength(of: $0.edge) == .strong) && isPlain($0)
      }
      if trustingTypesFirst { tree.widen(following: isPlain) }
    }
    tree.widen { holds($0) && isInUse($0) }
    tree.grow(from: heap.roots + ownership.inconsistent) { holds($0) && isInUse($0) }
    tree.widen { heap.strength(of: $0.edge).keepsInUse && isInUse($0) }
    return tree
  }
}
