import MortalGraph

/// The way to an object in terms that a function's callers understand, as in `self.model.items`.
struct AccessPath: Equatable {
  enum Root: Hashable {
    case receiver
    case parameter(Int)
    case result
    case global(Property)
    /// The holder of all timers, observers, tasks and sessions.
    case system
  }

  /// The field that stands for any element of a collection.
  static let element = Name("[]")

  var root: Root
  var fields: [Name] = []

  var global: Property? {
    if case .global(let property) = root { property } else { nil }
  }
}

/// The objects that one function touches, and the references between them.
struct OwnershipGraph {
  enum Origin {
    case root(AccessPath.Root)
    /// It was read from another object. If that field is weak, no edge leads here.
    case field(Name, of: Node)
    /// The function made it, or got it from a call.
    case fresh
  }

  struct Object {
    let origin: Origin
    var type = ValueType()
    var construction: Construction?
    /// Whether code that is not followed may have retained it.
    var escapes = false
  }

  struct Edge {
    var source: Node
    var target: Node
    /// An edge from a callee's summary may have many steps. An edge with none joins a value to its
    /// copy, or to a choice between values.
    var steps: [Step]
    /// The instruction that made it.
    let slot: Slot
    /// An edge that is not strong is unowned. A weak reference makes no edge.
    var isStrong = true
    /// Whether it was there before the function ran, and was only read.
    var isRead = false
    var condition = Condition()
  }

  /// Two ranges of slots, of which one call runs at most one.
  struct Exclusion {
    let branch: Range<Int>
    let alternative: Range<Int>
  }

  /// The edges from one object form a linked list, so that an object needs no array of its own.
  private struct EdgeList {
    var first = endOfList
    var last = endOfList
  }

  private static let endOfList: Int32 = -1

  private(set) var objects: [Object] = []
  private(set) var edges: [Edge] = []
  var exclusions: [Exclusion] = []

  /// For each object, its edges.
  private var edgeLists: [EdgeList] = []
  /// For each edge, the next edge from the same object.
  private var nextEdges: [Int32] = []

  subscript(node: Node) -> Object {
    get { objects[Int(node)] }
    _modify { yield &objects[Int(node)] }
  }

  // MARK: Changing the graph

  mutating func addObject(_ origin: Origin, type: ValueType = ValueType()) -> Node {
    edgeLists.append(EdgeList())
    return Node(objects.appendIndexed(Object(origin: origin, type: type)))
  }

  /// Adds an edge, and returns its index.
  @discardableResult
  mutating func add(_ edge: Edge) -> Int {
    let index = edges.appendIndexed(edge)
    nextEdges.append(Self.endOfList)
    let source = Int(edge.source)
    if hasEdges(from: edge.source) {
      nextEdges[Int(edgeLists[source].last)] = index
    } else {
      edgeLists[source].first = index
    }
    edgeLists[source].last = index
    return Int(index)
  }

  /// Makes an edge lead to an object of which nothing is known.
  mutating func cut(edge index: Int) {
    let unknown = addObject(.fresh)
    edges[index].target = unknown
  }

  mutating func redirect(edge index: Int, to target: Node) { edges[index].target = target }

  /// Changes the step of an edge that has just one.
  mutating func relabel(edge index: Int, as kind: Step.Kind) { edges[index].steps[0].kind = kind }

  /// The same objects, with only the given edges.
  func subgraph(of keptEdges: [Edge]) -> OwnershipGraph {
    var graph = OwnershipGraph()
    graph.objects = objects
    graph.exclusions = exclusions
    graph.edgeLists = Array(repeating: EdgeList(), count: objects.count)
    for edge in keptEdges { graph.add(edge) }
    return graph
  }

  // MARK: Questions

  func hasEdges(from node: Node) -> Bool { edgeLists[Int(node)].first != Self.endOfList }

  /// The indices of the edges from an object, in the order in which they were added.
  func edgeIndices(from node: Node) -> some Sequence<Int> {
    let nextEdges = nextEdges
    return sequence(state: edgeLists[Int(node)].first) { next in
      guard next != Self.endOfList else { return nil }
      defer { next = nextEdges[Int(next)] }
      return Int(next)
    }
  }

  /// Whether one call of the function can make all of some edges.
  func canCoexist(_ edges: [Edge]) -> Bool {
    guard edges.condition.isPossible else { return false }
    // An edge with no steps only says which values a choice has, wherever that choice is made.
    let slots = edges.filter { !$0.isRead && !$0.steps.isEmpty }.map { Int($0.slot) }
    guard slots.count > 1 else { return true }
    return !exclusions.contains {
      slots.contains(where: $0.branch.contains) && slots.contains(where: $0.alternative.contains)
    }
  }

  /// The way by which an object was read, or `nil` if it comes from a fresh object.
  func path(to node: Node) -> AccessPath? {
    var fields: [Name] = []
    var node = node
    while true {
      switch self[node].origin {
      case .root(let root): return AccessPath(root: root, fields: fields.reversed())
      case .fresh: return nil
      case .field(let name, let base):
        fields.append(name)
        node = base
      }
    }
  }

  /// Searches breadth first from `start`, and may come back to it.
  ///
  /// - Parameter visit: Takes an object, and a function that gives the edges from `start` to it.
  ///   Returns whether to go on from that object.
  func search(
    from start: Node, following isFollowed: (Edge) -> Bool = { _ in true },
    visit: (Node, () -> [Edge]) -> Bool
  ) {
    // Each entry but the first has the edge to its object, and the entry at that edge's source.
    var queue: [(node: Node, edge: Int, parent: Int)] = [(start, 0, 0)]
    var seen: Set<Node> = []
    var position = 0
    while position < queue.count {
      var next = edgeLists[Int(queue[position].node)].first
      while next != Self.endOfList {
        let index = Int(next)
        let edge = edges[index]
        next = nextEdges[index]
        guard isFollowed(edge) else { continue }
        // An unowned edge ends a path, so it must not hide a strong path to the same object.
        if edge.isStrong, !seen.insert(edge.target).inserted { continue }

        let goesOn = visit(edge.target) {
          let entries = sequence(first: position) { queue[$0].parent }.prefix { $0 != 0 }
          return entries.reversed().map { edges[queue[$0].edge] } + [edge]
        }
        if goesOn, edge.isStrong, edge.target != start {
          queue.append((edge.target, index, position))
        }
      }
      position += 1
    }
  }

  /// The other objects from which strong edges lead to an object, the nearest first.
  func holders(of target: Node) -> [Node] {
    var sources: [Node: [Node]] = [:]
    for edge in edges where edge.isStrong { sources[edge.target, default: []].append(edge.source) }
    var queue = [target]
    var seen: Set = [target]
    var position = 0
    while position < queue.count {
      queue += sources[queue[position], default: []].filter { seen.insert($0).inserted }
      position += 1
    }
    return Array(queue.dropFirst())
  }

  /// The strong edges that lie on some cycle.
  func edgesOnCycles() -> [Edge] {
    var adjacency = [[Node]](repeating: [], count: objects.count)
    for edge in edges where edge.isStrong { adjacency[Int(edge.source)].append(edge.target) }
    let components = StrongComponents(of: CompactGraph(adjacency: adjacency))
    return edges.filter {
      $0.isStrong && components.component(of: $0.source) == components.component(of: $0.target)
    }
  }
}

extension [OwnershipGraph.Edge] {
  /// The condition under which all of the edges are made.
  var condition: Condition { reduce(Condition()) { $0.and($1.condition) } }

  var steps: [Step] { flatMap(\.steps) }
}
