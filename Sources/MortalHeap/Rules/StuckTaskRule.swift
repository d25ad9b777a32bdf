import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Finds suspended tasks that nothing can resume.
///
/// Whoever resumes or cancels a task must have a pointer to it. So a task can wake only if a
/// global, a thread or a task that can itself wake reaches it, even by a weak reference.
struct StuckTaskRule {
  /// The most hops from an object back to its task that are shown as a loop.
  private static let longestWayBack = 12

  /// The nodes that something which can still run may use.
  private(set) var usable: NodeSet

  private let retention: RetentionGraph

  private var heap: HeapGraph { retention.heap }

  init(_ retention: RetentionGraph) {
    self.retention = retention
    usable = NodeSet(capacity: retention.heap.links.nodeCount)
    for node in Self.usableNodes(in: retention, countingCancellation: true).order {
      usable.insert(node)
    }
  }

  /// - Parameter countingCancellation: Whether a child can wake because its parent could cancel it.
  static func usableNodes(in retention: RetentionGraph, countingCancellation: Bool) -> SearchTree {
    let heap = retention.heap
    let isAsleep = heap.types.map { $0.root?.isWaitingTask == true || $0.root?.kind == .idleThread }
    // A handle can only cancel its task, and that wakes it only if it has a handler for cancelling.
    let isDeafToHandle = heap.types.map {
      $0.root?.isWaitingTask == true && $0.root?.suspendedTask?.isCancellable == false
    }
    let isWaitingChild = heap.types.map {
      $0.root?.suspendedTask.map { $0.isChild && $0.awaits == .continuation } == true
    }
    let hasFrames = heap.types.map { $0.root?.kind == .task || $0.mark == .part }
    func mayWake(_ hop: Hop) -> Bool {
      // A group lies in its task's frames, and points at its first and last child.
      let isFromGroup =
        hasFrames[heap.typeIndex(of: hop.source)]
        && isWaitingChild[heap.typeIndex(of: heap.target(of: hop))]
      if isFromGroup, !countingCancellation { return false }
      return switch heap.strength(of: hop.edge) {
      case .strong: !isDeafToHandle[heap.typeIndex(of: heap.target(of: hop))]
      case .weak, .unowned, .unsafe: true
      case .guessed: retention.holds(hop)
      }
    }

    var tree = SearchTree(graph: heap.links)
    var starts = retention.anchors.filter { !isAsleep[heap.typeIndex(of: $0)] }
    starts += retention.roots { $0.isPendingWork && $0.kind != .task }
    // The parent of a child task can cancel it without a pointer that we see. The child has one.
    let children = retention.roots {
      countingCancellation && $0.suspendedTask.map { $0.isChild && $0.isCancellable } == true
    }
    func hasUsableParent(_ child: Node) -> Bool {
      heap.targets(of: child).contains { tree.contains($0) && heap.root(at: $0)?.kind == .task }
    }
    while !starts.isEmpty {
      tree.grow(from: starts, following: mayWake)
      starts = children.filter { !tree.contains($0) && hasUsableParent($0) }
    }
    return tree
  }

  var paths: [RetainPath] {
    let stuck = retention.roots(where: \.isWaitingTask).filter { !usable.contains($0) }
    guard !stuck.isEmpty else { return [] }
    func isFollowed(_ hop: Hop) -> Bool {
      !usable.contains(heap.target(of: hop)) && retention.holds(hop)
    }

    // A task that only waits for a stuck one is part of that one's finding.
    var tree = SearchTree(graph: heap.links)
    tree.grow(from: stuck.filter { task(at: $0)?.awaits == .continuation }, following: isFollowed)
    for task in stuck { tree.grow(from: [task], following: isFollowed) }

    let routes = Routes(tree, in: heap)
    let tasks = routes.indices.filter { routes[$0].parent == nil }
    let groups = routes.nodes(under: tasks).flatMap { splitIfNameless($0, in: tree) }
    var finder = PathFinder(graph: heap.links)
    return groups.map { path(for: $0, in: tree, finder: &finder) }
  }

  private func task(at node: Node) -> SuspendedTask? { heap.root(at: node)?.suspendedTask }

  /// - Parameter nodes: Equal tasks and all that they keep, each after the node that leads to it.
  private func path(for nodes: [Node], in tree: SearchTree, finder: inout PathFinder) -> RetainPath
  {
    let count = nodes.count { tree.arrival(at: $0) == nil }
    let areMany = count >= UnreachableRule.manyCopies
    func isFollowed(_ edge: Int) -> Bool {
      heap.strength(of: edge).keepsInUse && !usable.contains(heap.links.target(of: edge))
    }
    // An object that two kinds of task keep is among the nodes of only one.
    func wayToSharedObject() -> [Hop]? {
      let mayOwn = { (edge: Int) in
        isFollowed(edge) && heap.root(at: heap.links.target(of: edge)) == nil
          && retention.ownership.mayOwn(edge)
      }
      return finder.shortestPath(
        from: nodes[0], limit: Self.longestWayBack, following: mayOwn, to: heap.isUserObject)
    }
    let way =
      nodes.first(where: heap.isUserObject).map(tree.path(to:)) ?? wayToSharedObject()
      ?? nodes.first { heap.type(of: $0).isProgramClass }.map(tree.path(to:))
    guard let way, let object = way.last.map(heap.target(of:)) else {
      var path = RetainPath(
        .stuckTask, .probable, to: nodes[0], in: tree, count: count, retained: nodes)
      path.isOnlyCounted = !areMany && !hasLostContinuation(nodes)
      return path
    }

    let start = way[0].source
    var path = RetainPath(
      rule: .stuckTask, confidence: .probable, start: start, hops: way, count: count,
      retained: nodes)
    if let back = finder.shortestPath(
      from: object, limit: Self.longestWayBack, following: isFollowed, to: { $0 == start })
    {
      path.hops += back
      path.isLoop = true
    } else if heap.hasExited, !areMany, task(at: start)?.isCancellable == true {
      // When `main` returns, its variables let go of every stream that they fed.
      path.confidence = .suspect
      path.doubt = "the stream's producer may have been alive until the program ended"
    }
    return path
  }

  /// Tasks with no name, as in a stripped build, all look alike. The nearest of the user's objects
  /// then tells their kinds apart.
  private func splitIfNameless(_ nodes: [Node], in tree: SearchTree) -> [[Node]] {
    guard heap.root(at: nodes[0])?.site == nil else { return [nodes] }
    var taskOfNode: [Node: Node] = [:]
    var keptType: [Node: UInt32] = [:]
    for node in nodes {
      let task = tree.arrival(at: node).flatMap { taskOfNode[$0.source] } ?? node
      taskOfNode[node] = task
      if keptType[task] == nil, heap.isUserObject(node) { keptType[task] = heap[node].type }
    }
    return Array(Dictionary(grouping: nodes) { taskOfNode[$0].flatMap { keptType[$0] } }.values)
  }

  /// Whether a task that keeps none of the user's objects is a fault all the same.
  ///
  /// It may be a listener that has outlived its stream's source, or a child that is meant to wait
  /// for ever. If it is neither, then someone dropped its continuation.
  private func hasLostContinuation(_ nodes: [Node]) -> Bool {
    guard let task = task(at: nodes[0]), task.resumePoint != nil, !task.isChild, !task.isCancellable
    else { return false }
    return !nodes.contains { heap.type(of: $0).isPartOfStream }
  }
}
