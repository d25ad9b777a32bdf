import MortalGraph
import MortalHeapGraph
import MortalRuntime
import MortalSystem

/// Finds the user's objects that only a timer, an observer, a dispatch source or a waiting task
/// keeps.
///
/// Most waiting tasks keep something, and rightly. A task counts only if there is a sign that it
/// should not: it captured the object weakly, the object has its handle, or it captured it and
/// sleeps.
struct LingeringRule {
  // The searches for those signs stay near the task, since a heap may have a million tasks.
  private static let farthestHandle = 16
  private static let deepestCapture = 5
  private static let mostEdgesAtOneDepth = 256

  private let retention: RetentionGraph
  private let usable: NodeSet

  private var heap: HeapGraph { retention.heap }

  /// - Parameter usable: The nodes that are not left to `StuckTaskRule`.
  init(_ retention: RetentionGraph, usable: NodeSet) {
    self.retention = retention
    self.usable = usable
  }

  /// The paths, and the pending work that they begin at.
  var result: (paths: [RetainPath], holders: Set<Node>) {
    let pending = retention.roots(where: \.isPendingWork).filter(usable.contains)
    guard !pending.isEmpty else { return ([], []) }

    // First find all that has a better reason to be alive.
    var wanted = SearchTree(graph: heap.links)
    let firm = retention.anchors.filter {
      !retention.isPendingWork($0) && heap.root(at: $0)?.kind != .idleThread
    }
    wanted.grow(from: firm, following: retention.owns)
    let suspects = suspects(among: pending.filter { !wanted.contains($0) }, outside: wanted)
    let innocentTasks = pending.filter {
      heap.root(at: $0)?.kind == .task && !suspects.contains($0)
    }
    wanted.grow(from: innocentTasks, following: retention.owns)

    var tree = SearchTree(graph: heap.links)
    tree.grow(from: pending.filter { suspects.contains($0) && !wanted.contains($0) }) { hop in
      !wanted.contains(heap.target(of: hop)) && retention.leadsToUsedNode(hop)
        && retention.owns(hop)
    }
    let routes = Routes(tree, in: heap)
    let firstUserObjects = routes.topmost { heap.isUserObject(routes[$0].example) }
    let paths = routes.paths(
      to: firstUserObjects, rule: .lingering,
      doubt: "the object may be meant to live as long as its holder")
    let keptRoutes = Set(firstUserObjects)
    let holders = tree.nodesByStart.filter { _, nodes in
      nodes.contains { keptRoutes.contains(routes.route(of: $0)) }
    }
    return (
      paths.withOtherHolders(in: tree, of: heap) {
        retention.owns($0) && !retention.isAnonymous($0)
      },
      Set(holders.keys)
    )
  }

  private func suspects(among pending: [Node], outside wanted: SearchTree) -> NodeSet {
    let keepingOwnHandle = workThatKeepsItsOwnHandle(among: pending, outside: wanted)
    func isSuspect(_ node: Node) -> Bool {
      guard let task = heap.root(at: node)?.suspendedTask else { return true }
      if task.isChild { return false }
      if keepingOwnHandle.contains(node) { return true }
      guard let capture = capture(by: node) else { return false }
      return capture == .weak || task.sleeps
    }
    var suspects = NodeSet(capacity: heap.links.nodeCount)
    for node in pending where isSuspect(node) { suspects.insert(node) }
    return suspects
  }

  /// The work whose handle lies in one of the user's objects that the work itself keeps, as after
  /// `self.task = Task { await self.run() }`.
  private func workThatKeepsItsOwnHandle(among pending: [Node], outside wanted: SearchTree)
    -> NodeSet
  {
    var kept = SearchTree(graph: heap.links)
    kept.grow(from: pending) { !wanted.contains(heap.target(of: $0)) && retention.holds($0) }
    var found = NodeSet(capacity: heap.links.nodeCount)
    for node in kept.order where heap.kind(of: node).isSwiftObject {
      for edge in heap.links.edges(from: node) where heap.strength(of: edge) == .strong {
        let work = heap.links.target(of: edge)
        guard retention.isPendingWork(work), kept.arrival(at: node) != nil else { continue }
        let holders = sequence(first: node) { kept.arrival(at: $0)?.source }.prefix(
          Self.farthestHandle)
        if holders.contains(work), holders.contains(where: heap.isUserObject) { found.insert(work) }
      }
    }
    return found
  }

  /// How a task's closure has captured the nearest of the user's objects, if it has.
  private func capture(by task: Node) -> Strength? {
    var level = [task]
    for _ in 0..<Self.deepestCapture {
      let edges = Array(
        level.lazy.flatMap(heap.links.edges(from:)).prefix(Self.mostEdgesAtOneDepth))
      let typed = edges.filter { [.strong, .weak].contains(heap.strength(of: $0)) }
      let captures = typed.filter { heap.isUserObject(heap.links.target(of: $0)) }
      if !captures.isEmpty {
        return captures.contains { heap.strength(of: $0) == .strong } ? .strong : .weak
      }
      level = typed.map(heap.links.target(of:)).filter { heap.kind(of: $0) == .carrier }
    }
    return nil
  }
}
