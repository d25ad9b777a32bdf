import MortalGraph
import MortalReport
import Testing

@testable import MortalHeap

@Suite struct HolderTests {
  private var heap = HeapSketch()

  /// A task that keeps a screen, and the global that may have a way to the task.
  private mutating func waitingTask(_ traits: Holder.Traits = []) -> (
    task: Node, screen: Node, owner: Node
  ) {
    let (task, global) = (
      heap.holder(.task, "a task", traits.union(.awaitsContinuation)),
      heap.holder(.global, "static app")
    )
    let (screen, owner) = (heap.object("Screen"), heap.object("App"))
    heap.link(task, "", to: screen)
    heap.link(global, "", to: owner)
    return (task, screen, owner)
  }

  @Test mutating func `a task that nothing points at is stuck`() {
    _ = waitingTask()
    #expect(
      heap.findings.map(\.verdict) == ["stuck-task probable"] && heap.findings[0].target == "Screen"
    )
  }

  @Test
  mutating func `a listener that outlives main is only suspect, unless it keeps its own feeder`() {
    let (task, screen, _) = waitingTask(.isCancellable)
    #expect(heap.findings.map(\.verdict) == ["stuck-task probable"])
    heap.hasExited = true
    #expect(heap.findings.map(\.verdict) == ["stuck-task suspect"])
    heap.link(screen, ".task", to: task)
    #expect(heap.findings.map(\.verdict) == ["stuck-task probable"])
  }

  @Test(arguments: [(Holder.Traits(), 1), (.isCancellable, 0)])
  mutating func `a handle wakes only a task that cancelling would`(
    traits: Holder.Traits, findings: Int
  ) {
    let (task, _, owner) = waitingTask(traits)
    heap.link(owner, ".task", to: task)
    #expect(heap.findings.count == findings)
  }

  @Test mutating func `a weak reference to what could wake a task makes it only suspect`() {
    let (task, screen, owner) = waitingTask(.isCancellable)
    heap.link(screen, ".task", to: task)
    #expect(heap.findings.map(\.words) == [["a task holds", "Screen .task"]])
    heap.link(owner, ".screen", to: screen, .weak)
    #expect(heap.findings.map(\.verdict) == ["lingering suspect"])
  }

  @Test(arguments: [(Holder.Kind.idleThread, 1), (.stack, 0)])
  mutating func `a word on a stack may wake a task, unless the thread is idle`(
    kind: Holder.Kind, findings: Int
  ) {
    heap.link(heap.holder(kind, "a stack"), "", to: waitingTask().task, .guessed)
    #expect(heap.findings.count == findings)
  }

  @Test mutating func `a task that waits for a stuck one is part of its finding`() {
    let (task, parent) = (waitingTask().task, heap.holder(.task, "a parent", .awaitsTask))
    heap.link(task, "", to: parent, .guessed)
    heap.link(parent, "", to: task)
    #expect(
      heap.findings.map(\.count) == [1]
        && heap.findings[0].addresses?.contains(UInt(parent)) == true)
  }

  @Test(arguments: [(false, 1), (true, 0)])
  mutating func `a reference dangles only once deinit has ended`(isInDeinit: Bool, findings: Int) {
    let (child, parent) = (heap.object("Child"), heap.add(NodeType(mark: .gone("Parent"))))
    heap.link(heap.holder(.global, "static child"), "", to: child)
    heap.link(child, ".parent", to: parent, .unowned)
    if isInDeinit { heap.addUnownedCount(to: parent) }
    #expect(
      heap.findings.map(\.message)
        == Array(repeating: "1 unowned reference leads to a Parent that is gone", count: findings))
  }

  private mutating func addList(of count: Int, to holder: Node) {
    var last = holder
    for _ in 0..<count {
      let entry = heap.object("Entry")
      heap.link(last, last == holder ? "" : ".next", to: entry)
      last = entry
    }
  }

  @Test mutating func `a list is one path, and retains each of its nodes once`() throws {
    addList(of: 50, to: heap.holder(.global, "static list"))
    let paths = try #require(
      HeapAnalysis(whyAlive: "Entry", in: heap.snapshot, withAddresses: false)
    ).findings
    #expect(paths.map(\.count) == [50] && paths[0].words == ["static list holds"])
    #expect(Census(of: heap.snapshot).rows.map(\.retainedBytes) == [50 * 32])
    #expect(HeapAnalysis(whyAlive: "Entr", in: heap.snapshot, withAddresses: false) == nil)
  }

  @Test func `objects that only move to another holder are no growth`() {
    func heap(_ first: Int, _ second: Int) -> HeapSnapshot {
      var tests = Self()
      tests.addList(of: first, to: tests.heap.holder(.global, "static waiting"))
      tests.addList(of: second, to: tests.heap.holder(.global, "static done"))
      return tests.heap.snapshot
    }
    #expect(
      HeapAnalysis(growthFrom: heap(9, 1), to: heap(1, 9), withAddresses: false).findings.isEmpty)
    let growth = HeapAnalysis(growthFrom: heap(9, 1), to: heap(9, 6), withAddresses: false).findings
    #expect(
      growth.map(\.message) == ["+160 bytes in 5 more × Entry"]
        && growth.first?.words == ["static done holds"])
  }
}
