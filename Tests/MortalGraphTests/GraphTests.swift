import MortalGraph
import TestSupport
import Testing

/// Compares each algorithm with a table of all distances, on small random graphs.
@Suite struct GraphTests {
  private struct Model {
    static let unreachable = 1000

    let graph: CompactGraph
    /// The length of the shortest path of at least one edge.
    private(set) var distance: [[Int]]

    init(seed: Int) {
      var random = SeededGenerator(seed: seed)
      let count = 1 + random.number(below: 12)
      let adjacency = (0..<count).map { _ in
        (0..<random.number(below: 4)).map { _ in Node(random.number(below: count)) }
      }
      graph = CompactGraph(adjacency: adjacency)
      distance = adjacency.map { targets in
        (0..<count).map { targets.contains(Node($0)) ? 1 : Self.unreachable }
      }
      for middle in 0..<count {
        for from in 0..<count {
          for to in 0..<count {
            distance[from][to] = min(
              distance[from][to], distance[from][middle] + distance[middle][to])
          }
        }
      }
    }

    func reaches(_ from: Node, _ to: Node) -> Bool {
      from == to || distance[Int(from)][Int(to)] < Self.unreachable
    }
  }

  private let models = (0..<300).map(Model.init)

  @Test func searchVisitsWhatIsReachableOnce() {
    for model in models {
      var visited = NodeSet(capacity: model.graph.nodeCount)
      var order = [Node]()
      model.graph.search(
        from: [0], visited: &visited, following: { _ in true }, visit: { order.append($0) })
      #expect(order.sorted() == model.graph.nodes.filter { model.reaches(0, $0) })
    }
  }

  @Test func ranksNumberASetsMembersInOrder() {
    let members: [Node] = [0, 5, 63, 64, 65, 191, 299]
    var set = NodeSet(capacity: 300)
    for member in members { set.insert(member) }
    let ranks = NodeSet.Ranks(of: set)
    #expect(members.map { ranks[$0] } == [0, 1, 2, 3, 4, 5, 6])
  }

  @Test func nodesShareAComponentJustWhenTheyReachEachOther() {
    for model in models {
      let components = StrongComponents(of: model.graph)
      let sources = components.sources(in: model.graph)
      for node in model.graph.nodes {
        let upstream = model.graph.nodes.filter { model.reaches($0, node) }
        let mutual = upstream.filter { model.reaches(node, $0) }
        #expect(components.members(of: components.component(of: node)).sorted() == mutual)
        #expect(sources.contains(components.component(of: node)) == (upstream == mutual))
      }
    }
  }

  @Test func theLoopFoundIsAShortestOne() {
    for model in models {
      var finder = PathFinder(graph: model.graph)
      for node in model.graph.nodes {
        let loop = finder.shortestLoop(through: node) { _ in true }
        #expect(loop?.count ?? Model.unreachable == model.distance[Int(node)][Int(node)])
        guard let loop else { continue }
        #expect(
          loop.map { model.graph.target(of: $0.edge) } == loop.dropFirst().map(\.source) + [node])
        #expect(finder.shortestLoop(through: node, limit: loop.count - 1) { _ in true } == nil)
      }
    }
  }

  @Test func aDeepRingNeedsNoDeepStack() {
    let count = 200_000
    let graph = CompactGraph(adjacency: (0..<count).map { [Node(($0 + 1) % count)] })
    var finder = PathFinder(graph: graph)
    #expect(StrongComponents(of: graph).count == 1)
    #expect(finder.shortestLoop(through: 0) { _ in true }?.count == count)
  }
}
