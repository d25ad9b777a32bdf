import MortalGraph

/// Picks the loop that best shows why a group of objects is alive.
struct LoopChooser {
  private let leaked: LeakedGraph
  private var finder: LoopFinder

  init(_ leaked: LeakedGraph) {
    self.leaked = leaked
    finder = LoopFinder(graph: leaked.links)
  }

  /// The shortest loop within a group that passes one of the user's objects, if it has any.
  ///
  /// Trying every start is quadratic, so a huge group gets a fixed number of passes over its edges,
  /// beginning with one object of each type. Ties go by name, so equal leaks show equal loops.
  mutating func loop(in group: Int, following isFollowed: (_ edge: Int) -> Bool) -> [Hop]? {
    let members = leaked.groups.members(of: group)
    let edges = members.reduce(0) { $0 + leaked.links.edges(from: $1).count }
    let budget = finder.work + 8 * edges + 4096
    var best: [Hop]?
    for start in starts(among: members) where best == nil || finder.work < budget {
      guard finder.work < 4 * budget else { break }
      let found = finder.shortestLoop(through: start, limit: best?.count ?? .max) { [leaked] edge in
        leaked.groups.component(of: leaked.links.target(of: edge)) == group && isFollowed(edge)
      }
      guard let loop = found?.map(leaked.heapHop) else { continue }
      if best.map({ loop.count < $0.count || precedes(loop, $0) }) ?? true { best = loop }
    }
    return best
  }

  private func starts(among members: ArraySlice<Node>) -> [Node] {
    let heap = leaked.heap
    var starts = members.filter { heap.types[Int(heap[leaked.heapNode($0)].type)].isUserClass }
    if starts.isEmpty { starts = members.filter { leaked.kind(of: $0).isSwiftObject } }
    guard starts.count > 8 else { return starts }
    var seen = Set<UInt32>()
    return starts.filter { seen.insert(heap[leaked.heapNode($0)].type).inserted } + starts
  }

  private func precedes(_ first: [Hop], _ second: [Hop]) -> Bool {
    let heap = leaked.heap
    return first.lexicographicallyPrecedes(second) { left, right in
      let (leftType, rightType) = (heap[left.source].type, heap[right.source].type)
      if leftType != rightType {
        return heap.types[Int(leftType)].name < heap.types[Int(rightType)].name
      }
      return heap.labelOfEdge[left.edge] != heap.labelOfEdge[right.edge]
        && heap.label(of: left.edge).path < heap.label(of: right.edge).path
    }
  }
}
