import MortalReport
import Testing

@testable import MortalHeap
@testable import MortalHeapGraph

/// The rule that `docs/architecture.md` shows.
enum LegacyRule {
  static func paths(in retention: RetentionGraph) -> [RetainPath] {
    let heap = retention.heap
    // The search below is slow in a large heap, so first ask whether it can find anything.
    guard heap.types.contains(where: { $0.lineage.contains("Legacy") }) else { return [] }
    let routes = Routes(retention.tree(), in: heap)
    let found = routes.topmost { heap.type(of: routes[$0].example).lineage.contains("Legacy") }
    return routes.paths(to: found, rule: .legacy)
  }
}

extension Rule {
  fileprivate static let legacy = Rule.holder
}

@Suite struct ExampleRuleTests {
  @Test func theManualsRuleFindsThePathToItsClass() {
    var heap = HeapSketch()
    let store = heap.object("Store")
    heap.link(heap.root(.global("store")), "", to: store)
    heap.link(store, ".old", to: heap.object("Legacy"))
    heap.link(store, ".new", to: heap.object("Modern"))

    let retention = RetentionGraph(of: heap.graph, ownership: Ownership(of: heap.graph))
    let analysis = HeapAnalysis(
      of: LegacyRule.paths(in: retention), in: heap.snapshot, withAddresses: false)
    #expect(analysis.findings.map(\.words) == [["static store holds", "Store .old"]])
  }
}
