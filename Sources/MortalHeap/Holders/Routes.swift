import MortalGraph

/// Groups the nodes of a search tree by the types and the properties on their paths.
///
/// The nodes of a list or a tree are one route, however deep they lie.
struct Routes {
  struct Route {
    /// A lower position in `routes`.
    let parent: Int?
    /// The nearest of its nodes.
    let example: Node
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
  private(set) var routes: [Route] = []

  private var routeOfNode: [UInt32]

  init(_ tree: SearchTree, in heap: HeapGraph) {
    self.tree = tree
    routeOfNode = Array(repeating: 0, count: heap.links.nodeCount)
    var known: [Step: UInt32] = [:]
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
        (known[step], last) = (route, (step, route))
      }
      routeOfNode[Int(node)] = route
      routes[Int(route)].count += 1
      routes[Int(route)].bytes += heap[node].bytes
    }
  }

  func route(of node: Node) -> Int { Int(routeOfNode[Int(node)]) }

  /// For each chosen route, its nodes and those below them, short of any other chosen route.
  func nodes(under chosen: [Int]) -> [[Node]] {
    var owners = [Int?](repeating: nil, count: routes.count)
    for (position, route) in chosen.enumerated() { owners[route] = position }
    for route in routes.indices where owners[route] == nil {
      owners[route] = routes[route].parent.flatMap { owners[$0] }
    }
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
    let above =
      parent.map {
        Array(sequence(first: $0) { [routes] in routes[$0].parent }.prefix(Self.longestPeriod))
      } ?? []
    func isAlike(_ first: Node, _ second: Node) -> Bool {
      let labels = [first, second].map { tree.arrival(at: $0).map { heap.labelOfEdge[$0.edge] } }
      return heap[first].type == heap[second].type && labels[0] == labels[1]
    }
    // A type that holds its own kind directly, or else two steps that have been taken before.
    let nearest = above.first { heap.kind(of: routes[$0].example) == .instance }
    let isRecursive = nearest.map { heap[routes[$0].example].type == heap[node].type } == true
    let repeated =
      isRecursive
      ? nearest
      : zip(above, above.dropFirst()).first {
        isAlike(routes[$0].example, node) && isAlike(routes[$1].example, routes[above[0]].example)
      }?.0
    if let repeated { return repeated }
    routes.append(Route(parent: parent, example: node))
    return routes.count - 1
  }
}
