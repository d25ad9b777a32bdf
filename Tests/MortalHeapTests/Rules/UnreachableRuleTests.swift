import MortalGraph
import Testing

@testable import MortalHeap
@testable import MortalHeapGraph

@Suite struct UnreachableRuleTests {
  private func verdicts(lost count: Int, module: String = "App", roots: RootQuality) -> [String] {
    var heap = HeapSketch(rootQuality: roots)
    for _ in 0..<count {
      let object = heap.object("Context", module: module)
      heap.retain(object)
    }
    return heap.findings.map(\.verdict)
  }

  @Test func aLostObjectIsFirmOnlyIfNoVariableCanHaveBeenDropped() {
    #expect(verdicts(lost: 1, roots: .complete) == ["unreachable probable"])
    #expect(verdicts(lost: 1, roots: .toolchainMayHaveDroppedPointers) == ["unreachable probable"])
    #expect(verdicts(lost: 1, roots: .anyCodeMayHaveDroppedPointers) == ["unreachable suspect"])
    #expect(verdicts(lost: 1, module: "XCTest", roots: .toolchainMayHaveDroppedPointers).isEmpty)
  }

  @Test func manyCopiesAreASecondSignIfTheWholeHeapWasSeen() {
    #expect(verdicts(lost: 7, roots: .anyCodeMayHaveDroppedPointers) == ["unreachable suspect"])
    #expect(verdicts(lost: 8, roots: .anyCodeMayHaveDroppedPointers) == ["unreachable probable"])
    #expect(verdicts(lost: 8, roots: .partial) == ["unreachable suspect"])
  }

  @Test func aLoopThroughRawMemoryIsShown() {
    var heap = HeapSketch(rootQuality: .anyCodeMayHaveDroppedPointers)
    let raw = heap.add(.raw)
    let owner = heap.object("Owner")
    heap.link(owner, ".pointer", to: raw, .unsafe)
    heap.link(raw, "", to: owner, .guessed)
    heap.retain(owner)
    #expect(heap.findings.map(\.verdict) == ["unreachable probable"])
    #expect(heap.findings.map(\.words) == [["Owner .pointer", "raw memory holds"]])
  }

  @Test func aLoopOfRawMemoryAloneIsOneLink() {
    var heap = HeapSketch()
    let (first, second) = (heap.add(.raw), heap.add(.raw))
    heap.link(first, "", to: second, .guessed)
    heap.link(second, "", to: first, .guessed)
    let graph = heap.graph
    let loop = [Hop(source: first, edge: 0), Hop(source: second, edge: 1)]
    let chain = FoldedChain(loop: loop, folder: ChainFolder(heap: graph, code: [:]))
    #expect(chain.reportedAsLoop.words == ["raw memory holds"])
  }

  @Test func lostBlocksThatBeginLikeFramesAreLost() {
    var heap = HeapSketch()
    for _ in 0..<40 { _ = heap.add(NodeType(mark: .part, role: .frames)) }
    #expect(heap.findings.map(\.verdict) == ["lost-memory suspect"])
  }

  @Test func rawMemoryThatARootReachesKeepsItsObjects() {
    var heap = HeapSketch()
    let raw = heap.add(.raw)
    let object = heap.object("Context")
    heap.link(raw, "", to: object, .guessed)
    heap.retain(object)
    #expect(heap.findings.map(\.addresses) == [[1]])
    heap.pointAt(raw)
    #expect(heap.findings.isEmpty)
  }

  @Test func aCycleWithACountToSpareIsNotCalledACycle() {
    var heap = HeapSketch()
    let object = heap.object("Node")
    heap.link(object, ".next", to: object)
    heap.retain(object)
    #expect(heap.findings.map(\.verdict) == ["unreachable probable"])
  }
}
