import MortalGraph
import Testing

@testable import MortalHeap
@testable import MortalHeapGraph

@Suite struct SurvivalTests {
  private var heap = HeapSketch()

  private func survival(of node: Node) throws -> Survival {
    try #require(heap.snapshot.survivals(at: [UInt(node)])[UInt(node)])
  }

  @Test mutating func aStaleWordOfAnotherTestDoesNotHideATimer() throws {
    let screen = heap.object("Screen")
    heap.retain(screen)
    heap.link(heap.root(.task { $0.isTest = true }), "", to: screen, .guessed)
    heap.link(heap.root(.stack), "", to: screen, .guessed)
    heap.link(heap.root(.timer(repeats: false)), "", to: screen, .guessed)
    #expect(try survival(of: screen).cause == .timer)
  }

  @Test mutating func aStaleWordDoesNotHideACycleWithAGuessedLink() throws {
    let screen = heap.object("Screen")
    let model = heap.object("Model")
    heap.link(screen, ".model", to: model)
    heap.link(model, ".owner", to: screen, .guessed)
    heap.retain(screen)
    heap.link(heap.root(.stack), "", to: screen, .guessed)
    #expect(try survival(of: screen).chain.words == ["Screen .model", "Model .owner"])
  }

  @Test(arguments: [false, true])
  mutating func aStaleWordOfASourceDoesNotHideACycle(isIndirect: Bool) throws {
    let screen = heap.object("Screen")
    let queue = heap.object("Queue", module: "Foundation")
    heap.link(screen, ".queue", to: queue)
    let operation = heap.object("Operation", module: "Foundation")
    heap.link(queue, ".first", to: operation, .guessed)
    heap.link(operation, ".queue", to: queue, .guessed)
    heap.link(operation, ".work", to: screen)
    heap.retain(queue)
    heap.retain(operation)
    let source = heap.root(.dispatchSource(.read))
    let buffer = heap.add(.raw)
    heap.link(source, "", to: isIndirect ? buffer : queue, .guessed)
    heap.link(buffer, "", to: queue, .guessed)
    let words = try survival(of: screen).chain.words
    #expect(words == ["Queue .first", "Operation .work", "Screen .queue"])
  }

  @Test mutating func aStaleWordOfASourceDoesNotExplainARetain() throws {
    let screen = heap.object("Screen")
    let buffer = heap.add(.raw)
    heap.retain(screen)
    heap.link(heap.root(.dispatchSource(.read)), "", to: buffer, .guessed)
    heap.link(buffer, "", to: screen, .guessed)
    #expect(try survival(of: screen).cause == .lost)
  }

  @Test(arguments: [Root.Kind.task, .dispatchSource, .library], [false, true])
  mutating func aWordThatPointsIntoALoopDoesNotHideIt(kind: Root.Kind, isAtBlock: Bool) throws {
    let screen = heap.object("Screen")
    let item = heap.object("Item")
    let block = heap.add(.block)
    heap.link(screen, ".item", to: item)
    heap.link(item, ".block", to: block, .unsafe)
    heap.link(block, "", to: screen, .guessed)
    heap.retain(screen)
    let site = heap.closure("App.wait() async -> ()")
    let task = Root.task { $0.frames = [.init(function: "wait()", site: site)] }
    let root = try #require([task, .dispatchSource(.read), .otherMemory].first { $0.kind == kind })
    heap.link(heap.root(root), "", to: isAtBlock ? block : screen, .guessed)
    #expect(try survival(of: screen).cause == .cycle)
  }

  @Test(arguments: [Survival.Cause.cycle, .timer])
  mutating func aStaleWordInSwiftTestingsLockHidesNothing(cause: Survival.Cause) throws {
    let screen = heap.object("Screen")
    let lock = heap.object("Locked", module: "Testing")
    let block = heap.add(.block)
    heap.link(heap.root(.global("runner")), "", to: lock)
    heap.link(lock, "", to: block, .guessed)
    heap.link(block, "", to: screen)
    heap.link(cause == .cycle ? screen : heap.root(.timer(repeats: false)), "", to: block, .unsafe)
    #expect(try survival(of: screen).cause == cause)
  }

  @Test mutating func aStackIsNamedWhenNothingElseExplainsTheCount() throws {
    let screen = heap.object("Screen")
    heap.retain(screen)
    heap.link(heap.root(.stack), "", to: screen, .guessed)
    #expect(try survival(of: screen).cause == .thread)
  }

  @Test mutating func theObjectsOwnLoopIsShownThoughAShorterOneIsNear() throws {
    let screen = heap.object("Screen")
    let list = heap.object("List")
    let row = heap.object("Row")
    heap.link(list, ".next", to: list)
    heap.link(screen, ".list", to: list)
    heap.link(list, ".row", to: row)
    heap.link(row, ".owner", to: screen)
    #expect(try survival(of: screen).chain.words == ["Screen .list", "List .row", "Row .owner"])
  }
}
