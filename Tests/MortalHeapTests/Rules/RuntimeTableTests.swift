import MortalGraph
import MortalImage
import Testing

@testable import MortalHeap
@testable import MortalHeapGraph
@testable import MortalHeapReader

@Suite struct RuntimeTableTests {
  /// The runtime points at a raw block, which points at a user's object. A global may point at it too.
  @Test(arguments: [(false, true), (true, false)])
  func aTableThatOnlyTheRuntimeHasKeepsNoObjectInUse(isShared: Bool, isLeaked: Bool) {
    let table: Node = 2
    let object: Node = 3
    var graph = HeapGraph()
    graph.types = [
      .raw, NodeType(root: .libraryData(image: LibraryName.swiftRuntime)),
      NodeType(.instance, name: "App.Panel", shortName: "Panel", isUserClass: true),
      NodeType(root: .global("shared")),
    ]
    graph.labels = [.anonymous]
    graph.tracingRoots = [0, 1]
    let nodes: [(type: UInt32, targets: [Node])] = [
      (1, [table]), (3, isShared ? [table] : []), (0, [object]), (2, []),
    ]
    for (type, targets) in nodes {
      graph.entries.append(
        .init(address: 0, bytes: 16, type: type, strongCount: type == 2 ? 1 : 0, unownedCount: 0))
      for target in targets {
        graph.links.addEdge(to: target)
        graph.labelOfEdge.append(0)
      }
      graph.links.finishNode()
    }
    graph.weakenStaleWordsInRuntimeTables()
    #expect(Ownership(of: graph).leakedObjects == (isLeaked ? [object] : []))
  }
}
