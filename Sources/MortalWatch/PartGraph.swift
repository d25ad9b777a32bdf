import MortalSystem

/// Who held whom among an object and its parts, when they were tracked. The object is node 0.
///
/// A node is an object, or a value that several objects may share, such as an array.
package final class PartGraph: Sendable {
  package struct Position: Sendable {
    let graph: PartGraph
    let node: Int

    package init(_ node: Int, in graph: PartGraph) {
      self.graph = graph
      self.node = node
    }

    var isRoot: Bool { node == 0 }
  }

  let rootType: AnyClass

  /// The nodes that each node held.
  private let held: [[Int]]

  package init(rootType: AnyClass, held: [[Int]]) {
    self.rootType = rootType
    self.held = held
  }

  /// Leaves out the parts that survive only inside another survivor, since they say nothing more.
  ///
  /// A part stays if the root reached it along any path whose other objects are all gone. So a
  /// shared service that also holds the part does not hide it.
  static func outermost(of survivors: [TrackedObject]) -> [TrackedObject] {
    let positions = survivors.compactMap(\.position)
    let exposed = Dictionary(grouping: positions) { ObjectIdentifier($0.graph) }.mapValues {
      $0[0].graph.nodesReached(stoppingAt: Set($0.map(\.node)))
    }
    return survivors.filter { survivor in
      guard let position = survivor.position else { return true }
      return exposed[ObjectIdentifier(position.graph)]?.contains(position.node) == true
    }
  }

  private func nodesReached(stoppingAt alive: Set<Int>) -> Set<Int> {
    var reached: Set = [0]
    var pending = [0]
    while let node = pending.popLast() {
      guard !alive.contains(node) else { continue }
      pending += held[node].filter { reached.insert($0).inserted }
    }
    return reached
  }
}
