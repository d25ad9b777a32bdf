import MortalGraph
import MortalReport
import Testing

@testable import MortalHeap
@testable import MortalHeapGraph

@Suite struct RootTests {
  private var heap = HeapSketch()

  /// A task that keeps a screen, and the global that may have a way to the task.
  private mutating func waitingTask(isCancellable: Bool = false) -> (
    task: Node, screen: Node, owner: Node
  ) {
    let task = heap.root(.task(awaiting: .continuation) { $0.isCancellable = isCancellable })
    let global = heap.root(.global("app"))
    let screen = heap.object("Screen")
    let owner = heap.object("App")
    heap.link(task, "", to: screen)
    heap.link(global, "", to: owner)
    return (task, screen, owner)
  }

  @Test mutating func `a task that nothing points at is stuck`() {
    _ = waitingTask()
    #expect(heap.findings.map(\.verdict) == ["stuck-task probable"])
    #expect(heap.findings.map(\.chain.target) == ["Screen"])
  }

  @Test
  mutating func `a listener that outlives main is only suspect, unless it keeps its own feeder`() {
    let (task, screen, _) = waitingTask(isCancellable: true)
    #expect(heap.findings.map(\.verdict) == ["stuck-task probable"])
    heap.hasExited = true
    #expect(heap.findings.map(\.verdict) == ["stuck-task suspect"])
    heap.link(screen, ".task", to: task)
    #expect(heap.findings.map(\.verdict) == ["stuck-task probable"])
  }

  @Test(arguments: [(false, 1), (true, 0)])
  mutating func `a handle wakes only a task that cancelling would`(
    isCancellable: Bool, findings: Int
  ) {
    let (task, _, owner) = waitingTask(isCancellable: isCancellable)
    heap.link(owner, ".task", to: task)
    #expect(heap.findings.count == findings)
  }

  @Test mutating func `a weak reference to what could wake a task makes it only suspect`() {
    let (task, screen, owner) = waitingTask(isCancellable: true)
    heap.link(screen, ".task", to: task)
    #expect(heap.findings.map(\.words) == [["a suspended task holds", "Screen .task"]])
    heap.link(owner, ".screen", to: screen, .weak)
    #expect(heap.findings.map(\.verdict) == ["lingering suspect"])
  }

  @Test(arguments: [false, true])
  mutating func `a stale word among a task's frames does not hold a source's handler`(
    isInSlab: Bool
  ) {
    let handler = heap.add(NodeType(mark: .part))
    var blockType = NodeType.block
    blockType.mark = .part
    let block = heap.add(blockType)
    heap.link(heap.root(.dispatchSource(.read)), "", to: handler, .guessed)
    heap.link(handler, "", to: block, .guessed)
    heap.link(block, "", to: heap.object("Screen"))
    let task = heap.root(.mainTask)
    let slab = heap.add(NodeType(mark: .part, role: .frames))
    heap.link(task, "", to: slab, .guessed)
    heap.link(isInSlab ? slab : task, "", to: handler, .guessed)
    #expect(heap.findings.map(\.verdict) == ["lingering suspect"])
  }

  @Test(arguments: [(ThreadActivity.idle, 1), (.blocked, 0)])
  mutating func `a word on a stack may wake a task, unless the thread is idle`(
    activity: ThreadActivity, findings: Int
  ) {
    heap.link(heap.root(.thread(number: 2, activity)), "", to: waitingTask().task, .guessed)
    #expect(heap.findings.count == findings)
  }

  @Test mutating func `a task that waits for a stuck one is part of its finding`() {
    let task = waitingTask().task
    let parent = heap.root(.task(awaiting: .task))
    heap.link(task, "", to: parent, .guessed)
    heap.link(parent, "", to: task)
    #expect(heap.findings.map(\.count) == [1])
    #expect(heap.findings.first?.addresses?.contains(UInt(parent)) == true)
  }

  @Test(arguments: [
    ("AsyncStream._Storage", 0), ("AsyncThrowingStream._Context", 0), ("ByteStream", 1),
  ])
  mutating func `a task that keeps nothing of the user's is excused only by a stream`(
    kept: String, findings: Int
  ) {
    let point = SuspendedTask.Frame(
      function: "listen()", site: heap.closure("App.listen() async -> ()"))
    let task = heap.root(.task(awaiting: .continuation) { $0.frames = [point] })
    heap.link(
      task, "", to: heap.add(NodeType(.carrier, name: "Swift.\(kept)<Swift.Int>", lineage: [kept])))
    let analysis = HeapAnalysis(leaksIn: heap.snapshot, withAddresses: false)
    #expect(analysis.findings.count == findings)
    #expect(analysis.notes.count { $0.hasPrefix("nothing can resume 1 task") } == 1 - findings)
  }

  @Test(arguments: [(false, 1), (true, 0)])
  mutating func `a reference dangles only once deinit has ended`(isInDeinit: Bool, findings: Int) {
    let child = heap.object("Child")
    let parent = heap.add(NodeType(mark: .deinitialised("Parent")))
    heap.link(heap.root(.global("child")), "", to: child)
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
    addList(of: 50, to: heap.root(.global("list")))
    let paths = try #require(
      HeapAnalysis(whyAlive: "Entry", in: heap.snapshot, withAddresses: false)
    ).findings
    #expect(paths.map(\.count) == [50])
    #expect(paths.map(\.words) == [["static list holds"]])
    #expect(Census(of: heap.snapshot).rows.map(\.retainedBytes) == [50 * 32])
    #expect(HeapAnalysis(whyAlive: "Entr", in: heap.snapshot, withAddresses: false) == nil)
  }

  @Test func `objects that only move to another holder are no growth`() {
    func heap(_ first: Int, _ second: Int) -> HeapSnapshot {
      var tests = Self()
      tests.addList(of: first, to: tests.heap.root(.global("waiting")))
      tests.addList(of: second, to: tests.heap.root(.global("done")))
      return tests.heap.snapshot
    }
    #expect(
      HeapAnalysis(growthFrom: EarlierHeap(heap(9, 1)), to: heap(1, 9), withAddresses: false)
        .findings.isEmpty)
    let growth = HeapAnalysis(
      growthFrom: EarlierHeap(heap(9, 1)), to: heap(9, 6), withAddresses: false
    ).findings
    #expect(growth.map(\.message) == ["+160 bytes in 5 more × Entry"])
    #expect(growth.map(\.words) == [["static done holds"]])
  }
}
