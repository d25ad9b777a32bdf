import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Groups the nodes of a search tree by the types and the properties on their paths.
///
/// All that lie at `Store.sessions[…].user` are one route. So are the nodes of a linked list or of
/// a tree, however deep they lie.
struct Routes {
  struct Route {
    /// A lower position in `routes`.
    let parent: Int?
    /// The nearest of its nodes.
    let example: Node
    /// How many nodes it has, and their size.
    var count = 0
    var bytes = 0
  }

  private struct Step: Hashable {
    let route: UInt32
    let label: UInt32
    let type: UInt32
  }

  /// How far up a path a repeated type is looked for.
  private static let longestPeriod = 32

  let tree: SearchTree

  private var routes: [Route] = []
  private var routeOfNode: [UInt32]

  init(_ tree: SearchTree, in heap: HeapGraph) {
    self.tree = tree
    routeOfNode = Array(repeating: 0, count: heap.links.nodeCount)
    var known: [Step: UInt32] = [:]
    // Neighbours in the tree are often alike, and this saves hashing for them.
    var last: (step: Step, route: UInt32)?
    for node in tree.order {
      let arrival = tree.arrival(at: node)
      let parent = arrival.map { routeOfNode[Int($0.source)] }
      let step = Step(
        route: parent ?? .max, label: arrival.map { heap.labelOfEdge[$0.edge] } ?? 0,
        type: heap[node].type)
      let route: UInt32
      if let last, last.step == step {
        route = last.route
      } else {
        route = known[step] ?? UInt32(add(node, after: parent.map(Int.init), in: heap))
        known[step] = route
        last = (step, route)
      }
      routeOfNode[Int(node)] = route
      routes[Int(route)].count += 1
      routes[Int(route)].bytes += heap[node].bytes
    }
  }

  var indices: Range<Int> { routes.indices }

  subscript(route: Int) -> Route { routes[route] }

  func route(of node: Node) -> Int { Int(routeOfNode[Int(node)]) }

  /// For each route, the position in `chosen` of the nearest route at or above it.
  func owners(among chosen: [Int]) -> [Int?] {
    var owners = [Int?](repeating: nil, count: routes.count)
    for (position, route) in chosen.enumerated() { owners[route] = position }
    for route in routes.indices where owners[route] == nil {
      owners[route] = routes[route].parent.flatMap { owners[$0] }
    }
    return owners
  }

  /// For each chosen route, its nodes and those below them, short of any other chosen route.
  func nodes(under chosen: [Int]) -> [[Node]] {
    let owners = owners(among: chosen)
    var nodes = [[Node]](repeating: [], count: chosen.count)
    for node in tree.order {
      if let owner = owners[route(of: node)] { nodes[owner].append(node) }
    }
    return nodes
  }

  /// The routes that pass a test, and have no such route above them.
  func topmost(where test: (Int) -> Bool) -> [Int] {
    var isCovered = [Bool](repeating: false, count: routes.count)
    return routes.indices.filter { route in
      let isBelow = routes[route].parent.map { isCovered[$0] } ?? false
      isCovered[route] = isBelow || test(route)
      return isCovered[route] && !isBelow
    }
  }

  private mutating func add(_ node: Node, after parent: Int?, in heap: HeapGraph) -> Int {
    if let parent, let repeated = repeatedRoute(for: node, after: parent, in: heap) {
      return repeated
    }
    routes.append(Route(parent: parent, example: node))
    return routes.count - 1
  }

  /// The route above a node that the node only repeats, as the next member of a list does.
  private func repeatedRoute(for node: Node, after parent: Int, in heap: HeapGraph) -> Int? {
    let above = Array(sequence(first: parent) { routes[$0].parent }.prefix(Self.longestPeriod))
    // A class that holds its own kind, with nothing but storage between.
    let nearest = above.first { heap.kind(of: self[$0].example) == .instance }
    if let nearest, heap[self[nearest].example].type == heap[node].type { return nearest }

    // Or else the last two steps have been taken before.
    func label(to node: Node) -> UInt32? {
      tree.arrival(at: node).map { heap.labelOfEdge[$0.edge] }
    }
    func isAlike(_ first: Node, _ second: Node) -> Bool {
      heap[first].type == heap[second].type && label(to: first) == label(to: second)
    }
    let match = zip(above, above.dropFirst()).first { route, itsParent in
      isAlike(self[route].example, node) && isAlike(self[itsParent].example, self[parent].example)
    }
    return match?.0
  }
}

extension Routes {
  init(everythingIn heap: HeapGraph) { self.init(WholeHeap(heap).tree, in: heap) }
}
