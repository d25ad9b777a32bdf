import MortalGraph

/// The shortest ways from one object, found only as far as they are asked for.
///
/// A thousand closures that capture `self` ask for a thousand ways from `self`, and share a search.
final class ShortestPaths {
  private let graph: OwnershipGraph
  private let start: Node
  /// For each object that has been reached, the index of the last edge on the way to it.
  private var lastEdges: [Node: Int] = [:]
  private var queue: [Node]
  private var position = 0

  /// - Parameter graph: A graph in which every edge is strong.
  init(from start: Node, in graph: OwnershipGraph) {
    self.graph = graph
    self.start = start
    queue = [start]
  }

  func path(to end: Node) -> [OwnershipGraph.Edge]? {
    while end != start, lastEdges[end] == nil {
      guard position < queue.count else { return nil }
      expandNext()
    }
    var path: [OwnershipGraph.Edge] = []
    var node = end
    while let index = lastEdges[node] {
      path.append(graph.edges[index])
      node = graph.edges[index].source
    }
    return path.reversed()
  }

  private func expandNext() {
    for index in graph.edgeIndices(from: queue[position]) {
      let target = graph.edges[index].target
      guard target != start, lastEdges[target] == nil else { continue }
      lastEdges[target] = index
      queue.append(target)
    }
    position += 1
  }
}
