import MortalGraph
import Testing

@testable import MortalHeap
@testable import MortalRuntime

@Suite struct CycleRuleTests {
  /// A parent and a child that refer to each other.
  private func pair(back: Strength = .strong) -> (heap: HeapSketch, parent: Node, child: Node) {
    var heap = HeapSketch()
    let parent = heap.object("Parent")
    let child = heap.object("Child")
    heap.link(parent, ".child", to: child)
    heap.link(child, ".parent", to: parent, back)
    return (heap, parent, child)
  }

  @Test func countsThatAddUpAreAProof() {
    #expect(pair().heap.findings.map(\.verdict) == ["cycle proved"])
  }

  @Test func aProofOutweighsAStaleRoot() {
    var (heap, parent, _) = pair()
    heap.pointAt(parent)
    #expect(heap.findings.map(\.verdict) == ["cycle proved"])
  }

  @Test func aCycleThatARootOwnsIsNoLeak() {
    var (heap, _, child) = pair()
    heap.retain(child)
    heap.pointAt(child)
    #expect(heap.findings.isEmpty)
  }

  @Test(arguments: [Strength.weak, .unowned, .unsafe, .guessed])
  func aLiveObjectsUncountedReferenceMakesNoCycle(back: Strength) {
    var (heap, parent, _) = pair(back: back)
    heap.retain(parent)
    heap.pointAt(parent)
    #expect(heap.findings.isEmpty)
  }

  @Test func aWeakObserverHidesNothing() {
    var (heap, parent, _) = pair(back: .guessed)
    heap.retain(parent)
    let observer = heap.object("Observer")
    heap.retain(observer)
    heap.pointAt(observer)
    heap.link(observer, ".subject", to: parent, .weak)
    #expect(heap.findings.map(\.verdict) == ["cycle probable"])
  }

  @Test func aGuessThatMayBeUnownedExplainsNoCount() {
    var (heap, parent, _) = pair(back: .guessed)
    heap.retain(parent)
    heap.addUnownedCount(to: parent)
    #expect(heap.findings.map(\.verdict) == ["unreachable probable"])
  }

  @Test func moreEdgesThanCountsMeanInUse() {
    var (heap, parent, child) = pair()
    heap.link(child, ".again", to: parent)
    heap.release(parent)
    #expect(heap.findings.isEmpty)
  }

  @Test func aCycleThatAnotherHoldsIsPartOfThatOne() {
    var (heap, parent, _) = pair()
    let logger = heap.object("Logger")
    heap.link(logger, ".me", to: logger)
    heap.link(parent, ".logger", to: logger)
    #expect(heap.findings.map(\.addresses) == [[0, 1, 2]])
  }

  @Test func whatARootAlsoHoldsIsNotRetained() {
    var (heap, parent, _) = pair()
    let shared = heap.object("Shared")
    heap.retain(shared)
    heap.pointAt(shared)
    heap.link(parent, ".shared", to: shared)
    #expect(heap.findings.map(\.addresses) == [[0, 1]])
  }

  @Test func equalLeaksAreOneFindingWhateverTheirOrderInMemory() {
    var (heap, _, _) = pair()
    let child = heap.object("Child")
    let parent = heap.object("Parent")
    heap.link(parent, ".child", to: child)
    heap.link(child, ".parent", to: parent)
    #expect(heap.findings.map(\.count) == [2])
    #expect(heap.findings.map(\.fingerprint) == pair().heap.findings.map(\.fingerprint))
  }

  @Test func aCycleIsTheToolchainsOnlyIfItKeepsNothingOfTheUsers() {
    var heap = HeapSketch()
    let timer = heap.object("Timer", module: "Foundation")
    heap.link(timer, ".context", to: timer)
    #expect(heap.findings.map(\.isToolchain) == [true])
    let screen = heap.object("Screen")
    heap.link(timer, ".target", to: screen)
    #expect(heap.findings.map(\.isToolchain) == [false])
    #expect(heap.findings.map(\.words) == [["Timer .target"]])
  }

  @Test func aCycleThatATestCaseAlsoHoldsIsSuspect() {
    var (heap, parent, _) = pair()
    let suite = heap.object("XCTestSuite", module: "XCTest")
    let test = heap.object("ParserTests")
    heap.link(suite, ".testRun", to: suite)
    heap.link(suite, ".tests[…]", to: test)
    heap.link(test, ".subject", to: parent)
    #expect(heap.findings.filter { !$0.isToolchain }.map(\.verdict) == ["cycle suspect"])
  }

  @Test func whatXCTestKeepsIsNotTheUsersLeak() {
    var heap = HeapSketch()
    let suite = heap.object("XCTestSuite", module: "XCTest")
    let test = heap.object("ParserTests")
    heap.link(suite, ".testRun", to: suite)
    heap.link(suite, ".tests[…]", to: test)
    #expect(heap.findings.map(\.isToolchain) == [true])
  }
}
