/// The two ways to draw a heap.
package struct MemoryTrees: Sendable {
  /// Who holds the bytes: the heap's dominator tree.
  package private(set) var byHolder: FlameTree
  /// Which calls allocated them; `nil` unless stacks were recorded.
  package private(set) var byAllocation: FlameTree?
  /// Whether the second was reckoned from samples.
  private(set) var isEstimate: Bool

  package init(byHolder: FlameTree, allocations: [Allocation]?) {
    self.byHolder = byHolder
    byAllocation = allocations.map(FlameTree.init)
    isEstimate = allocations?.contains(where: \.isEstimate) == true
  }

  package mutating func add(_ other: MemoryTrees) {
    byHolder.add(other.byHolder)
    isEstimate = isEstimate || other.isEstimate
    guard let more = other.byAllocation else { return }
    byAllocation = byAllocation ?? FlameTree()
    byAllocation?.add(more)
  }

  package func growth(since earlier: MemoryTrees) -> MemoryTrees {
    var growth = self
    growth.byHolder = byHolder.growth(since: earlier.byHolder)
    growth.byAllocation = earlier.byAllocation.flatMap { byAllocation?.growth(since: $0) }
    return growth
  }
}

extension FlameTree {
  /// Puts each function under its caller.
  package init(_ allocations: [Allocation]) {
    self.init()
    for allocation in allocations {
      var position: Int?
      for call in allocation.stack.frames.reversed() {
        position = frame(named: call.function, at: call.location, under: position)
      }
      if let entry = allocation.stack.entry { position = frame(named: entry, under: position) }
      add(
        count: allocation.count, bytes: allocation.bytes,
        to: position ?? frame(named: "not recorded", under: nil))
    }
  }
}
