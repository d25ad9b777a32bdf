import MortalGraph
import MortalSystem

/// Picks the paths that best show why a group of objects is alive, and why that matters.
struct PathChooser {
  /// A group with more objects than this does not get a search from each.
  private static let fewObjects = 8

  private let leaked: LeakedGraph
  private var finder: PathFinder

  init(_ leaked: LeakedGraph) {
    self.leaked = leaked
    finder = PathFinder(graph: leaked.links)
  }

  /// The shortest loop within a group that passes one of the user's objects, if it has any.
  ///
  /// Trying every start is quadratic, so a huge group gets a fixed number of passes over its edges,
  /// beginning with one object of each type. Ties go by names and by the order of
  /// properties, so equal leaks show equal loops.
  mutating func loop(in group: Int, following isFollowed: (_ edge: Int) -> Bool) -> [Hop]? {
    let members = leaked.groups.members(of: group)
    let edges = members.reduce(0) { $0 + leaked.links.edges(from: $1).count }
    let budget = finder.work + 8 * edges + 4096
    var best: [Hop]?
    for start in starts(among: members) where best == nil || finder.work < budget {
      // Until some loop is found, the search may run over its budget a few times.
      guard finder.work < 4 * budget else { break }
      let found = finder.shortestLoop(through: start, limit: best?.count ?? .max) { [leaked] edge in
        leaked.groups.component(of: leaked.links.target(of: edge)) == group && isFollowed(edge)
      }
      guard let loop = found?.map(leaked.heapHop) else { continue }
      if best.map({ loop.count < $0.count || precedes(loop, $0) }) ?? true { best = loop }
    }
    return best
  }

  /// For a group with none of the user's objects in it, the way to the nearest one that it keeps.
  mutating func pathToUser(from group: Int) -> [Hop] {
    let members = leaked.groups.members(of: group)
    guard leaked.leadsToUser[group], !members.contains(where: leaked.isUserObject) else {
      return []
    }
    let instances = members.filter { leaked.kind(of: $0) == .instance }
    let starts = (instances.isEmpty ? Array(members) : instances).prefix(Self.fewObjects)
    let paths = starts.map { pathToUser(fromObject: $0) }.filter { !$0.isEmpty }
    return paths.min { $0.count < $1.count } ?? []
  }

  /// For an object that is not the user's, the way to the nearest one that is.
  mutating func pathToUser(fromObject start: Node) -> [Hop] {
    guard !leaked.isUserObject(start) else { return [] }
    let path = finder.shortestPath(
      from: start,
      following: { [leaked] in
        leaked.leadsToUser[leaked.groups.component(of: leaked.links.target(of: $0))]
      },
      to: leaked.isUserObject)
    return path?.map(leaked.heapHop) ?? []
  }

  private func starts(among members: ArraySlice<Node>) -> [Node] {
    let heap = leaked.heap
    var starts = members.filter(leaked.isUserObject)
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
