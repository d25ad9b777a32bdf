import MortalGraph
import TestSupport
import Testing

@testable import MortalHeap
@testable import MortalRuntime

/// Compares the rules with a model that knows which references really own their targets.
@Suite struct RandomHeapTests {
  private struct World {
    var heap = HeapSketch()
    /// What the program could still use.
    var live = Set<Int>()
    /// What reference counting has not freed, and never will.
    var leaked = Set<Int>()

    init(seed: Int, withGuesses: Bool) {
      var random = SeededGenerator(seed: seed)
      let count = 2 + random.number(below: 14)
      let owners = (0..<random.number(below: 3)).map { _ in random.number(below: count) }
      let owning = (0..<count + random.number(below: count)).map { _ in
        (from: random.number(below: count), to: random.number(below: count))
      }

      var existing = Set(0..<count)
      while let freed = existing.first(where: { node in
        !owners.contains(node) && !owning.contains { $0.to == node && existing.contains($0.from) }
      }) {
        existing.remove(freed)
      }
      live = Set(owners)
      for _ in 0..<count { live.formUnion(owning.filter { live.contains($0.from) }.map(\.to)) }

      let order = existing.sorted()
      for name in order { _ = heap.object("Type\(name % 3)") }
      func node(_ name: Int) -> Node { Node(order.firstIndex(of: name) ?? 0) }
      for owner in owners {
        heap.retain(node(owner))
        heap.pointAt(node(owner))
      }
      for (from, to) in owning where existing.contains(from) {
        let isTyped = !withGuesses || random.number(below: 4) > 0
        heap.link(node(from), ".owned", to: node(to), isTyped ? .strong : .guessed)
        if !isTyped { heap.retain(node(to)) }
      }
      // References and stale words that own nothing.
      for _ in order {
        let ends = (0..<2).map { _ in Node(random.number(below: order.count)) }
        let strength = [Strength.weak, .unowned, .unsafe, .guessed][random.number(below: 4)]
        heap.link(ends[0], ".other", to: ends[1], strength)
        if random.number(below: 8) == 0 { heap.pointAt(ends[0]) }
      }
      leaked = Set(existing.subtracting(live).map { Int(node($0)) })
      live = Set(live.map { Int(node($0)) })
    }

    var reported: Set<Int> { Set(heap.findings.flatMap { $0.addresses ?? [] }.map { Int($0) }) }
  }

  @Test func withTypedEdgesEveryLeakIsProvedAndNothingElseIsReported() {
    let worlds = (0..<1000).map { World(seed: $0, withGuesses: false) }
    for (seed, world) in worlds.enumerated() {
      #expect(world.reported == world.leaked, "seed \(seed)")
      #expect(world.heap.findings.allSatisfy { $0.verdict == "cycle proved" }, "seed \(seed)")
    }
    #expect(worlds.count { !$0.leaked.isEmpty && !$0.live.isEmpty } > 100)
  }

  @Test func guessedEdgesNeverCauseAFalseAlarm() {
    let worlds = (0..<1000).map { World(seed: $0, withGuesses: true) }
    for (seed, world) in worlds.enumerated() {
      #expect(world.reported.isSubset(of: world.leaked), "seed \(seed)")
    }
    #expect(worlds.count { $0.heap.findings.contains { $0.verdict == "cycle probable" } } > 50)
  }
}
