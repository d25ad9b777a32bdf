import MortalGraph
import MortalReport
import Testing

@testable import MortalHeap
@testable import MortalHeapReader

/// The reasons for which a leak check lets a survivor pass.
@Suite struct ExcuseTests {
  private var heap = HeapSketch()

  private mutating func singleton(_ name: String) -> Node {
    let object = heap.object("Store")
    heap.retain(object)
    heap.link(heap.root(.global(name)), "", to: object, .guessed)
    return object
  }

  @Test mutating func aConstantSharesWhatAVariableAlsoHolds() {
    let part = heap.object("Part")
    let other = heap.object("Other")
    let variable = singleton("variable")
    heap.link(variable, ".part", to: part)
    heap.link(variable, ".other", to: other)
    heap.link(singleton("constant"), ".part", to: part)
    let shared = heap.snapshot.sharedObjects(among: [UInt(part), UInt(other)]) {
      $0.name == "constant"
    }
    #expect(shared == [UInt(part)])
  }

  @Test mutating func neitherAClosureNorAGuessSharesAnObject() {
    let captured = heap.object("Captured")
    let guessed = heap.object("Guessed")
    let store = singleton("constant")
    heap.link(store, ".handler", to: captured, closure: heap.closure("App.f() -> ()"))
    heap.link(store, ".pointer", to: guessed, .guessed)
    #expect(
      heap.snapshot.sharedObjects(among: [UInt(captured), UInt(guessed)]) { _ in true } == [])
  }

  @Test(arguments: [
    ("let shared = Store()", true), ("private var shared = Store()", false),
    ("let first = 1, shared = Store()", true), ("let a = 1; var shared = Store()", false),
    ("let sharedStore = Store()", false),
  ])
  func aDeclarationSaysWhetherAGlobalIsConstant(line: String, isConstant: Bool) {
    let source = "\r\nlet shared = 0\n\(line)"
    #expect(ConstantGlobals.declaresConstant(named: "shared", onLine: 3, of: source) == isConstant)
  }

  @Test mutating func releasingATestCaseFreesOnlyWhatNothingElseKeeps() throws {
    let testCase = heap.object("StoreTests")
    let objects = ["Store", "Item", "Looped", "Retained"].map { heap.object($0) }
    heap.link(singleton("suite"), ".tests", to: testCase)
    heap.link(testCase, ".store", to: objects[0])
    heap.link(objects[0], ".delegate", to: testCase)
    for object in objects.dropFirst() { heap.link(objects[0], ".parts[…]", to: object) }
    heap.link(objects[2], ".next", to: objects[2])
    heap.retain(objects[3])

    let (after, freed) = heap.snapshot.imaginingRelease(of: [UInt(testCase)])
    #expect(objects.map { freed.contains(UInt($0)) } == [true, true, false, false])
    let looped = try #require(after.survivals(at: [UInt(objects[2])]).values.first)
    #expect(looped.chain.words == ["Looped .next"])
  }
}
