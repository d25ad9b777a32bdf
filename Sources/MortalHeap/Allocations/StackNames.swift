import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalReport

/// Puts the stacks of some allocations into words. Looking code up is slow, so that is done for
/// all of them at once.
struct StackNames {
  private let records: AllocationRecords
  private let code: CodeDescriptions
  /// The tests of XCTest, by the name that their closures have.
  private let testOfClosure: [String: String]

  /// Fails unless stacks were recorded. The snapshot's authors must have been told apart.
  ///
  /// - Parameter nodes: The blocks that will be asked about.
  init?(for nodes: @autoclosure () -> [Node], in snapshot: HeapSnapshot) {
    guard let records = snapshot.graph.allocations else { return nil }
    self.records = records
    let tests = Set(records.stacks.compactMap(\.test))
    testOfClosure = Dictionary(uniqueKeysWithValues: tests.map { ("closure in \($0)()", $0) })
    var stacks = Set<Int>()
    for node in nodes() {
      var next = records[node]?.stack
      while let stack = next, stacks.insert(stack).inserted { next = records.stacks[stack].origin }
    }
    code = snapshot.lookUpCode(Set(stacks.lazy.flatMap { records.stacks[$0].sites }))
  }

  func allocations(in tally: StackTally) -> [Allocation] {
    // Damaged weights may add up to any size.
    func whole(_ amount: Double) -> Int { Int(min(amount, Double(Address.limit)).rounded()) }
    return tally.amounts.map { position, amount in
      Allocation(
        stack(position), count: whole(amount.count), bytes: whole(amount.bytes),
        isEstimate: amount.isEstimate)
    }.summed
  }

  /// The tests that made some blocks.
  func tests(in tally: StackTally) -> [String] {
    // A stale word in an object may point at raw memory that another test has lost.
    let objects = tally.amounts.filter(\.value.hasObjects)
    let tests = Set((objects.isEmpty ? tally.amounts : objects).keys.compactMap(test(behind:)))
    // A symbol has no-break spaces where a raw identifier has spaces.
    return tests.map { String($0.map { $0 == "\u{a0}" ? " " : $0 }) }.sorted()
  }

  func stack(_ position: Int) -> Allocation.Stack {
    let calls = calls(in: position)
    guard let first = calls.firstIndex(where: { $0.author != .toolchain }),
      let last = calls.lastIndex(where: { $0.author != .toolchain })
    else { return Allocation.Stack(frames: calls.map(Allocation.Frame.init)) }
    return Allocation.Stack(
      frames: calls[first...last].map(Allocation.Frame.init), entry: calls[..<first].last?.function)
  }

  /// Whether the program's own code was given the block, as opposed to code of the toolchain's
  /// that it called.
  func isProgramsToFree(_ position: Int) -> Bool {
    receiver(in: position).map { $0.author != .toolchain } ?? false
  }

  /// Whether the code that was given the block may as well be the toolchain's as the program's.
  func isAnybodys(_ position: Int) -> Bool { receiver(in: position)?.kind == .anybodys }

  func test(behind position: Int) -> String? {
    let lineage = Array(sequence(first: position) { records.stacks[$0].origin }).reversed()
    // A task belongs to the test that started it, though another may be running by now.
    return lineage.lazy.compactMap { calls(in: $0).compactMap(\.test).last }.first
      ?? lineage.lazy.compactMap(testOfXCTest(behind:)).first
  }

  private func receiver(in position: Int) -> Call? {
    calls(in: position).first { $0.kind != .cLibrary }
  }

  private func calls(in position: Int) -> [Call] {
    let calls = records.stacks[position].sites.flatMap { code[$0]?.calls ?? [] }
    let onThread = calls.prefix { $0.kind != .executor && $0.kind != .awaiting }
    return onThread + calls.filter { $0.kind == .awaiting }
  }

  /// The test that was running, unless a closure of another one ran late.
  private func testOfXCTest(behind position: Int) -> String? {
    let running = records.stacks[position].test
    let author = calls(in: position).compactMap { testOfClosure[$0.function] }.last
    // A subclass runs the tests that it inherits under its own name.
    let isSameMethod = author?.split(separator: ".").last == running?.split(separator: ".").last
    return isSameMethod ? running : author ?? running
  }
}

extension Allocation.Frame {
  fileprivate init(_ call: Call) {
    self.init(function: call.function, location: call.location, author: call.author)
  }
}

extension [Allocation] {
  /// Where all of a heap was allocated; `nil` unless stacks were recorded.
  package init?(everythingIn original: HeapSnapshot) {
    guard let records = original.graph.allocations else { return nil }
    let heap = original.graph
    let nodes = records.nodes
    let names = StackNames(for: nodes, in: original.tellingAuthorsApart())
    self = names?.allocations(in: StackTally(of: nodes, in: heap)) ?? []
    // Only the blocks from before the agent was loaded have no record then.
    guard !records.stackOfNode.isEmpty, records.samples.isEmpty else { return }
    let others = heap.links.nodes.filter { records[$0] == nil && heap[$0].bytes > 0 }
    let bytes = others.reduce(0) { $0 + heap[$1].bytes }
    self =
      (self + [Allocation(.init(frames: []), count: others.count, bytes: bytes, isEstimate: false)])
      .summed
  }
}
