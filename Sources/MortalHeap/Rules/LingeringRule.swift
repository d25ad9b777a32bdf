import MortalGraph

/// Finds the user's objects that only a timer, an observer, a dispatch source or a waiting task keeps.
///
/// Most waiting tasks keep something, and rightly. A task counts only if there is a sign that it
/// should not: it captured the object weakly, the object has its handle, or it captured it and sleeps.
struct LingeringRule {
  private let holdings: Holdings
  private let usable: NodeSet

  private var heap: HeapGraph { holdings.heap }

  /// - Parameter usable: The nodes that are not left to `StuckTaskRule`.
  init(_ holdings: Holdings, usable: NodeSet) { (self.holdings, self.usable) = (holdings, usable) }

  var keepings: [Keeping] {
    let pending = holdings.holders(where: \.isPendingWork).filter(usable.contains)
    guard !pending.isEmpty else { return [] }
    var anchored = SearchTree(graph: heap.links)
    let firm = (heap.roots + holdings.ownership.inconsistent).filter {
      !holdings.isPendingWork($0) && holdings.holder($0)?.kind != .idleThread
    }
    anchored.grow(from: firm, following: holdings.owns)
    let suspects = suspects(among: pending.filter { !anchored.contains($0) }, anchored: anchored)
    anchored.grow(
      from: pending.filter { holdings.holder($0)?.kind == .task && !suspects.contains($0) },
      following: holdings.owns)

    var tree = SearchTree(graph: heap.links)
    tree.grow(from: pending.filter { suspects.contains($0) && !anchored.contains($0) }) { hop in
      let target = holdings.target(of: hop)
      return !anchored.contains(target) && holdings.ownership.inUse.contains(target)
        && holdings.owns(hop)
    }
    let routes = Routes(tree, in: heap)
    let first = routes.topmost { holdings.isUsers(routes.routes[$0].example) }
    return zip(first, routes.nodes(under: first)).map { position, nodes in
      let route = routes.routes[position]
      var keeping = Keeping(
        .lingering, .suspect, to: route.example, in: tree, count: route.count, retained: nodes)
      keeping.doubt = "it may be meant to last as long as that does"
      return keeping
    }
  }

  private func suspects(among pending: [Node], anchored: SearchTree) -> NodeSet {
    var region = SearchTree(graph: heap.links)
    region.grow(from: pending) { !anchored.contains(holdings.target(of: $0)) && holdings.holds($0) }
    var ownedByItsOwn = NodeSet(capacity: heap.links.nodeCount)
    for node in region.order where heap.kind(of: node).isSwiftObject {
      for edge in heap.links.edges(from: node) where heap.strength(of: edge) == .strong {
        let task = heap.links.target(of: edge)
        guard holdings.isPendingWork(task), region.arrival(at: node) != nil else { continue }
        let path = sequence(first: node) { region.arrival(at: $0)?.source }.prefix(16)
        if path.contains(task), path.contains(where: holdings.isUsers) {
          ownedByItsOwn.insert(task)
        }
      }
    }
    var suspects = NodeSet(capacity: heap.links.nodeCount)
    for node in pending {
      guard let holder = holdings.holder(node), !holder.traits.contains(.isChild) else { continue }
      if holder.kind != .task || ownedByItsOwn.contains(node)
        || capture(by: node).map({ $0 == .weak || holder.traits.contains(.sleeps) }) == true
      {
        suspects.insert(node)
      }
    }
    return suspects
  }

  /// How a task's closure has captured the nearest of the user's objects, if it has.
  private func capture(by task: Node) -> Strength? {
    var level = [task]
    for _ in 0..<5 {
      let edges = Array(level.lazy.flatMap(heap.links.edges(from:)).prefix(256))
      let typed = edges.filter { [.strong, .weak].contains(heap.strength(of: $0)) }
      let strengths = typed.filter { holdings.isUsers(heap.links.target(of: $0)) }.map(
        heap.strength(of:))
      if let first = strengths.first { return strengths.contains(.strong) ? .strong : first }
      level = typed.map(heap.links.target(of:)).filter { heap.kind(of: $0) == .carrier }
    }
    return nil
  }
}
