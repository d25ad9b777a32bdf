import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Picks the paths that best show why a group of objects is alive, and why that matters.
struct PathChooser {
  /// A group with more objects than this does not get a search from each.
  private static let fewObjects = 8

  /// The most loops, and the most closures, that are looked for in one group.
  private static let mostAlternatives = 64
  /// How many more edges a search may pass, after one pass over a group, for a better loop.
  private static let mostExtraWork = 1 << 20

  private let leaked: LeakedGraph
  private var finder: PathFinder
  /// The edges that a loop may have. A search passes each edge many times, and in a large group
  /// only a set of bits stays in the processor's cache.
  private var loopEdges: NodeSet

  init(_ leaked: LeakedGraph) {
    self.leaked = leaked
    finder = PathFinder(graph: leaked.links)
    loopEdges = NodeSet(capacity: leaked.links.edgeCount)
  }

  /// The shortest loop within a group that passes one of the user's objects, if it has any.
  ///
  /// Trying every start is quadratic, so a huge group gets a fixed number of passes over its edges,
  /// beginning with one object of each type. Ties go by names and by the order of
  /// properties, so equal leaks show equal loops.
  mutating func loop(in group: Int) -> [Hop]? {
    let members = leaked.groups.members(of: group)
    let budget = budget(for: group)
    var best: [Hop]?
    for start in starts(among: members) where best == nil || finder.work < budget {
      // Until some loop is found, the search may run over its budget a few times.
      guard finder.work < 4 * budget else { break }
      let found = finder.shortestLoop(through: start, limit: best?.count ?? .max) { [loopEdges] in
        loopEdges.contains(Node($0))
      }
      guard let loop = found?.map(leaked.heapHop) else { continue }
      if best.map({ loop.count < $0.count || precedes(loop, $0) }) ?? true { best = loop }
    }
    return best
  }

  /// Says which of a group's edges the searches for its loops may follow.
  mutating func allow(edgesOf group: Int, where isFollowed: (_ edge: Int) -> Bool) {
    for member in leaked.groups.members(of: group) {
      for edge in leaked.links.edges(from: member) {
        if leaked.groups.component(of: leaked.links.target(of: edge)) == group, isFollowed(edge) {
          loopEdges.insert(Node(edge))
        } else {
          loopEdges.remove(Node(edge))
        }
      }
    }
  }

  /// One reference of each kind within a group, or none if the group is a single ring.
  func kindsOfLink(in group: Int) -> [LinkKind: Hop] {
    let members = leaked.groups.members(of: group)
    func edges(from member: Node) -> some Sequence<Int> {
      leaked.links.edges(from: member).lazy.filter { [loopEdges] in loopEdges.contains(Node($0)) }
    }
    guard members.contains(where: { edges(from: $0).count { _ in true } > 1 }) else { return [:] }
    var kinds: [LinkKind: Hop] = [:]
    for member in members {
      for edge in edges(from: member) {
        let hop = Hop(source: member, edge: edge)
        let kind = LinkKind(of: leaked.heapHop(hop), in: leaked.heap)
        if kinds[kind] == nil { kinds[kind] = hop }
      }
    }
    return kinds
  }

  /// The shortest loop through each of some references of a group, as far as the budget goes.
  mutating func loops(through hops: [Hop], in group: Int) -> [[Hop]] {
    let budget = budget(for: group)
    var loops: [[Hop]] = []
    var covered = Set<Int>()
    let ordered = hops.sorted { precedes([leaked.heapHop($0)], [leaked.heapHop($1)]) }
    for hop in ordered
    where finder.work < budget && loops.count < Self.mostAlternatives && !covered.contains(hop.edge)
    {
      let next = leaked.links.target(of: hop.edge)
      let back =
        next == hop.source
        ? []
        : finder.shortestPath(
          from: next, following: { [loopEdges] in loopEdges.contains(Node($0)) },
          to: { $0 == hop.source })
      guard let back else { continue }
      covered.formUnion(back.map(\.edge))
      loops.append(([hop] + back).map(leaked.heapHop))
    }
    return loops
  }

  /// The ways from one of a group's objects to the nearest closures that it keeps, one of each.
  func pathsToClosures(from start: Node) -> [[Hop]] {
    var paths: [[Hop]] = []
    var seen = Set<CodeSite>()
    var waiting: [[Hop]] = [[]]
    var visited: Set = [start]
    var next = 0
    while next < min(waiting.count, Self.mostAlternatives) {
      let path = waiting[next]
      next += 1
      let node = path.last.map { leaked.links.target(of: $0.edge) } ?? start
      for edge in leaked.links.edges(from: node).prefix(Self.mostAlternatives) {
        let longer = path + [Hop(source: node, edge: edge)]
        if let site = leaked.label(of: edge).closure, seen.insert(site).inserted {
          paths.append(longer.map(leaked.heapHop))
        }
        if visited.insert(leaked.links.target(of: edge)).inserted { waiting.append(longer) }
      }
    }
    return paths
  }

  /// For a group with none of the user's objects in it, the way to the nearest one that it keeps.
  mutating func pathToUser(from group: Int) -> [Hop] {
    let members = leaked.groups.members(of: group)
    guard let isGoal = goal(from: group), !members.contains(where: isGoal) else { return [] }
    let instances = members.filter { leaked.kind(of: $0) == .instance }
    let starts = (instances.isEmpty ? Array(members) : instances).prefix(Self.fewObjects)
    let paths = starts.map { pathToUser(fromObject: $0) }.filter { !$0.isEmpty }
    return paths.min { $0.count != $1.count ? $0.count < $1.count : precedes($0, $1) } ?? []
  }

  /// For an object that is not the user's, the way to the nearest one that is.
  mutating func pathToUser(fromObject start: Node) -> [Hop] {
    let group = leaked.groups.component(of: start)
    guard let isGoal = goal(from: group), !isGoal(start) else { return [] }
    let leads = leaked.leadsToUser[group] ? leaked.leadsToUser : leaked.leadsToDependency
    let path = finder.shortestPath(
      from: start,
      following: { [leaked] in leads[leaked.groups.component(of: leaked.links.target(of: $0))] },
      to: isGoal)
    return path?.map(leaked.heapHop) ?? []
  }

  /// A leak that keeps none of the user's objects still matters if it keeps a dependency's.
  private func goal(from group: Int) -> ((Node) -> Bool)? {
    if leaked.leadsToUser[group] { return leaked.isUserObject }
    guard leaked.leadsToDependency[group] else { return nil }
    return { [leaked] in leaked.heap.type(of: leaked.heapNode($0)).isDependencyClass }
  }

  private func budget(for group: Int) -> Int {
    let edges = leaked.groups.members(of: group).reduce(0) {
      $0 + leaked.links.edges(from: $1).count
    }
    return finder.work + edges + min(7 * edges, Self.mostExtraWork) + 4096
  }

  private func starts(among members: ArraySlice<Node>) -> [Node] {
    let heap = leaked.heap
    var starts = members.filter(leaked.isUserObject)
    if starts.isEmpty {
      starts = members.filter { heap.type(of: leaked.heapNode($0)).isProgramClass }
    }
    if starts.isEmpty { starts = members.filter { leaked.kind(of: $0).isSwiftObject } }
    guard starts.count > Self.fewObjects else { return starts }
    var seen = Set<UInt32>()
    return starts.filter { seen.insert(heap[leaked.heapNode($0)].type).inserted } + starts
  }

  private func precedes(_ first: [Hop], _ second: [Hop]) -> Bool {
    let heap = leaked.heap
    return first.lexicographicallyPrecedes(second) { left, right in
      if left.source == right.source { return left.edge < right.edge }
      if heap[left.source].type != heap[right.source].type {
        return heap.type(of: left.source).name < heap.type(of: right.source).name
      }
      return heap.labelOfEdge[left.edge] != heap.labelOfEdge[right.edge]
        && heap.label(of: left.edge).field.text < heap.label(of: right.edge).field.text
    }
  }
}

/// References that are alike in their holder's type, their label and their target's type.
struct LinkKind: Hashable {
  private let holder: UInt32
  private let label: UInt32
  private let target: UInt32

  init(of hop: Hop, in heap: HeapGraph) {
    holder = heap[hop.source].type
    label = heap.labelOfEdge[hop.edge]
    target = heap[heap.target(of: hop)].type
  }
}
