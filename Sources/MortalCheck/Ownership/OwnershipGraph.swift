import MortalGraph

/// The objects that one function touches, and which of them keeps which.
struct OwnershipGraph {
  /// Where a function gets an object from, in terms that its callers understand.
  enum Root: Hashable {
    case receiver
    case parameter(Int)
    case result
    case global(Property)
    /// Timers, observers, tasks and sessions.
    case system
  }

  enum Origin {
    case root(Root)
    /// Read from another object. The edge is missing if that one does not keep it.
    case field(Name, of: Node)
    case fresh
  }

  struct Object {
    var origin: Origin
    var type = ValueType()
    /// If this function made it and its class is the project's, which of that class's
    /// ``Usage/constructions`` did.
    var construction: Int?
    /// Whether code that is not followed may have kept it.
    var escapes = false
    /// The head of the list of its edges.
    fileprivate var lastEdge: Int32 = -1

    init(_ origin: Origin, type: ValueType = ValueType()) {
      (self.origin, self.type) = (origin, type)
    }
  }

  struct Edge {
    let source: Node
    fileprivate(set) var target: Node
    /// Positions in ``Analysis/steps``. An edge with none joins two views of one value.
    let steps: Range<Int>
    /// The instruction that made it.
    let slot: Slot
    /// An edge that is not strong is unowned.
    var isStrong = true
    /// Whether it was there before the function ran, and was only read.
    var isRead = false
    var condition = Condition()
    fileprivate var previous: Int32 = -1

    init(
      _ source: Node, _ target: Node, steps: Range<Int>, slot: Slot, isStrong: Bool, isRead: Bool
    ) {
      (self.source, self.target, self.steps) = (source, target, steps)
      (self.slot, self.isStrong, self.isRead) = (slot, isStrong, isRead)
    }
  }

  var objects: [Object] = []
  private(set) var edges: [Edge] = []
  /// Pairs of branches, as slots, of which one call runs at most one.
  var exclusions: [(Range<Int>, Range<Int>)] = []

  subscript(node: Node) -> Object {
    get { objects[Int(node)] }
    _modify { yield &objects[Int(node)] }
  }

  mutating func add(_ object: Object) -> Node { Node(objects.appendIndexed(object)) }

  mutating func add(_ edge: Edge) {
    var edge = edge
    edge.previous = self[edge.source].lastEdge
    self[edge.source].lastEdge = edges.appendIndexed(edge)
  }

  /// Makes an edge lead to an object of which nothing is known.
  mutating func cut(edge index: Int) { edges[index].target = add(Object(.fresh)) }

  func holdsAnything(_ node: Node) -> Bool { self[node].lastEdge >= 0 }

  /// Whether one call can make all of some edges.
  func canCoexist(_ edges: [Edge]) -> Bool {
    guard edges.condition.isPossible else { return false }
    let slots = edges.filter { !$0.isRead }.map { Int($0.slot) }
    return slots.count < 2
      || !exclusions.contains {
        slots.contains(where: $0.contains) && slots.contains(where: $1.contains)
      }
  }

  /// The root that an object was read from, and the names on the way.
  func path(to node: Node) -> Summary.Path? {
    var (fields, node) = ([Name](), node)
    while true {
      switch self[node].origin {
      case .root(let root): return Summary.Path(root: root, fields: fields.reversed())
      case .fresh: return nil
      case .field(let name, let base):
        fields.append(name)
        node = base
      }
    }
  }

  /// Visits what `start` leads to, nearest first, with the edges that lead there.
  /// The search goes on from an object if `visit` returns true, and may come back to `start`.
  func search(
    from start: Node, following isFollowed: (Edge) -> Bool = { _ in true },
    visit: (Node, () -> [Edge]) -> Bool
  ) {
    var queue: [(edge: Int32, previous: Int)] = [(-1, 0)]
    var seen: Set<Node> = []
    var position = 0
    while position < queue.count {
      let node = position == 0 ? start : edges[Int(queue[position].edge)].target
      var outgoing: [Int32] = []
      var index = self[node].lastEdge
      while index >= 0 {
        outgoing.append(index)
        index = edges[Int(index)].previous
      }
      for index in outgoing.reversed() {
        let edge = edges[Int(index)]
        // An unowned edge ends a path, so it must not hide a strong way to the same object.
        guard isFollowed(edge), !edge.isStrong || seen.insert(edge.target).inserted else {
          continue
        }
        let goesOn = visit(edge.target) {
          let earlier = sequence(first: position) { queue[$0].previous }.prefix { $0 != 0 }
          return earlier.reversed().map { edges[Int(queue[$0].edge)] } + [edge]
        }
        if goesOn, edge.isStrong, edge.target != start { queue.append((index, position)) }
      }
      position += 1
    }
  }

  /// The strong edges that lie on some cycle.
  func edgesOnCycles() -> [Edge] {
    var adjacency = [[Node]](repeating: [], count: objects.count)
    for edge in edges where edge.isStrong { adjacency[Int(edge.source)].append(edge.target) }
    let groups = StrongComponents(of: CompactGraph(adjacency: adjacency))
    return edges.filter {
      $0.isStrong && groups.component(of: $0.source) == groups.component(of: $0.target)
    }
  }
}

extension [OwnershipGraph.Edge] {
  var condition: Condition { reduce(Condition()) { $0.and($1.condition) } }
}
