import MortalGraph
import TestSupport
import Testing

@Suite struct DominatorTests {
  @Test(arguments: 0..<100) func `a dominator is the nearest node whose removal cuts a node off`(
    seed: Int
  ) {
    var random = SeededGenerator(seed: seed)
    let count = 2 + random.number(below: 30)
    let graph = CompactGraph(
      adjacency: (0..<count).map { _ in
        (0..<random.number(below: 4)).map { _ in Node(random.number(below: count)) }
      })
    let starts: [Node] = seed % 3 == 0 ? [0, 1] : [0]
    func reached(without removed: Node?) -> Set<Node> {
      var tree = SearchTree(graph: graph)
      tree.grow(from: starts.filter { $0 != removed }) { graph.target(of: $0.edge) != removed }
      return Set(tree.order)
    }
    let all = reached(without: nil)
    let dominators = Dominators(of: graph, from: starts) { _ in true }
    let cutOff = graph.nodes.map { all.subtracting(reached(without: $0)) }
    #expect(Set(dominators.order) == all)
    var spanning = SearchTree(graph: graph)
    spanning.grow(from: starts) { _ in true }
    let tree = DominatorTree(refining: spanning, of: graph) { _ in true }
    for node in all {
      #expect(tree.dominator(of: node) == dominators.dominator(of: node))
      let above = all.filter { $0 != node && cutOff[Int($0)].contains(node) }
      #expect(
        dominators.dominator(of: node)
          == above.min { cutOff[Int($0)].count < cutOff[Int($1)].count })
    }
  }

  @Test func `a long loop needs no stack`() {
    let count: Node = 200_000
    let graph = CompactGraph(adjacency: (0..<count).map { [($0 + 1) % count, $0 / 2] })
    #expect(Dominators(of: graph, from: [0]) { _ in true }.dominator(of: count - 1) == count - 2)
  }
}
