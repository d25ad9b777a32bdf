import MortalGraph

/// Finds suspended tasks that nothing can resume.
///
/// Whoever resumes or cancels a task must have a pointer to it. So a task can wake only if a global,
/// a thread or a task that can itself wake reaches it, even by a weak reference.
struct StuckTaskRule {
  private let holdings: Holdings
  /// The nodes that something which can still run may use.
  private(set) var usable: NodeSet

  private var heap: HeapGraph { holdings.heap }

  init(_ holdings: Holdings) {
    self.holdings = holdings
    let heap = holdings.heap
    usable = NodeSet(capacity: heap.links.nodeCount)
    let (waits, handleWakes) = (
      heap.types.map { $0.holder?.isWaitingTask == true || $0.holder?.kind == .idleThread },
      heap.types.map {
        $0.holder.map { !$0.isWaitingTask || $0.traits.contains(.isCancellable) } ?? true
      }
    )
    // The parent of a child task can cancel it without a pointer that we see.
    let children = holdings.holders { $0.traits.isSuperset(of: [.isChild, .isCancellable]) }
    var tree = SearchTree(graph: heap.links)
    var starts = (heap.roots + holdings.ownership.inconsistent).filter {
      !waits[Int(heap[$0].type)]
    }
    starts += holdings.holders { $0.isPendingWork && $0.kind != .task }
    repeat {
      tree.grow(from: starts) { hop in
        switch heap.strength(of: hop.edge) {
        case .strong: handleWakes[Int(heap[holdings.target(of: hop)].type)]
        case .weak, .unowned, .unsafe: true
        case .guessed: holdings.holds(hop)
        }
      }
      starts = children.filter { child in
        !tree.contains(child)
          && heap.links.edges(from: child).map(heap.links.target(of:)).contains {
            tree.contains($0) && holdings.holder($0)?.kind == .task
          }
      }
    } while !starts.isEmpty
    for node in tree.order { usable.insert(node) }
  }

  var keepings: [Keeping] {
    let stuck = holdings.holders(where: \.isWaitingTask).filter { !usable.contains($0) }
    guard !stuck.isEmpty else { return [] }
    let isFollowed = { (hop: Hop) in
      !usable.contains(holdings.target(of: hop)) && holdings.holds(hop)
    }
    // A task that only waits for a stuck one is part of that one's finding.
    var tree = SearchTree(graph: heap.links)
    tree.grow(
      from: stuck.filter { holdings.holder($0)?.traits.contains(.awaitsContinuation) == true },
      following: isFollowed)
    for task in stuck { tree.grow(from: [task], following: isFollowed) }

    let routes = Routes(tree, in: heap)
    let heads = routes.routes.indices.filter { routes.routes[$0].parent == nil }
    var finder = PathFinder(graph: heap.links)
    let groups = routes.nodes(under: heads).flatMap { splitIfNameless($0, in: tree) }
    return groups.compactMap { nodes in
      let count = nodes.count { tree.arrival(at: $0) == nil }
      guard let object = nodes.first(where: holdings.isUsers) else {
        guard count >= UnreachableRule.manyCopies || hasLostContinuation(nodes) else { return nil }
        return Keeping(.stuckTask, .probable, to: nodes[0], in: tree, count: count, retained: nodes)
      }
      var keeping = Keeping(
        .stuckTask, .probable, to: object, in: tree, count: count, retained: nodes)
      let back = finder.shortestPath(from: object, limit: 12) { edge in
        heap.strength(of: edge).keepsInUse && !usable.contains(heap.links.target(of: edge))
      } to: { [start = keeping.start] in
        $0 == start
      }
      if let back { (keeping.path, keeping.isLoop) = (keeping.path + back, true) }
      // When `main` returns, its variables let go of every stream that they fed.
      if heap.hasExited, back == nil, count < UnreachableRule.manyCopies,
        holdings.holder(keeping.start)?.traits.contains(.isCancellable) == true
      {
        (keeping.confidence, keeping.doubt) = (
          .suspect, "what fed it may have lasted until the program ended"
        )
      }
      return keeping
    }
  }

  /// Tasks with no name, as in a stripped build, all look alike. The nearest of the user's objects
  /// then tells their kinds apart.
  ///
  /// - Parameter nodes: Equal tasks and all that they keep, each after the node that leads to it.
  private func splitIfNameless(_ nodes: [Node], in tree: SearchTree) -> [[Node]] {
    guard holdings.holder(nodes[0])?.site == nil else { return [nodes] }
    var taskOfNode: [Node: Node] = [:]
    var keptType: [Node: UInt32] = [:]
    for node in nodes {
      let task = tree.arrival(at: node).flatMap { taskOfNode[$0.source] } ?? node
      taskOfNode[node] = task
      if keptType[task] == nil, holdings.isUsers(node) { keptType[task] = heap[node].type }
    }
    return Array(Dictionary(grouping: nodes) { taskOfNode[$0].flatMap { keptType[$0] } }.values)
  }

  /// A task that keeps none of the user's objects may be a listener that the program has outlived,
  /// or a child that is meant to wait for ever. One that nothing points at, not even a stream, is not.
  private func hasLostContinuation(_ nodes: [Node]) -> Bool {
    guard let holder = holdings.holder(nodes[0]), holder.site != nil,
      !holder.traits.contains(.isChild)
    else { return false }
    return !holder.traits.contains(.isCancellable)
      && !nodes.contains {
        heap.kind(of: $0) == .carrier && heap.type(of: $0).name.contains("Stream<")
      }
  }
}
