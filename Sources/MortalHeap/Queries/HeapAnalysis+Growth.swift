import MortalHeapGraph
import MortalReport

/// The little that a comparison needs of the older heap, which can then be freed.
package struct EarlierHeap {
  fileprivate var numbering = RouteNumbering()
  fileprivate let summary: HeapSummary
  fileprivate let program: ProgramSummary
  fileprivate let memory: MemorySplit
  fileprivate let gaps: [Gap]
  fileprivate let hasRoles: Bool
  fileprivate let trees: MemoryTrees?

  package init(_ snapshot: HeapSnapshot, withTrees: Bool = false) {
    summary = Look(at: snapshot, by: .resident, numbering: &numbering).summary
    program = snapshot.program
    memory = snapshot.memory
    gaps = snapshot.gaps
    hasRoles = snapshot.graph.hasRoles
    trees = withTrees ? MemoryTrees(of: snapshot) : nil
  }
}

extension HeapAnalysis {
  /// Finds the paths that hold more in `new` than they did in `old`.
  package init(growthFrom old: EarlierHeap, to new: HeapSnapshot, withAddresses: Bool) {
    var numbering = old.numbering
    let earlier = old.summary
    let look = Look(at: new, by: .resident, numbering: &numbering)
    let growth = Growth(of: look, since: earlier, numbering: numbering)
    let allGaps = new.gaps + old.gaps.filter { !new.gaps.contains($0) }
    let entries = growth.entries(
      withAddresses: withAddresses, hasKnownSize: !allGaps.contains(where: \.hidesMemory))

    self.init(entries.map(\.finding), in: look.snapshot, mentioning: growth.mentionedCode)
    gaps = allGaps
    trees = old.trees.map { MemoryTrees(of: new).growth(since: $0) }
    if growth.unlistedBytes > 0, allGaps.isEmpty {
      notes.append(
        "the runtimes' own caches and records took \(growth.unlistedBytes.asByteCount) more, which is not listed"
      )
    }
    warnings = Self.warnings(aboutComparing: old, with: new)
    change = look.summary.account.subtracting(earlier.account)
    if old.hasRoles != new.graph.hasRoles, change?.live != nil {
      // An older snapshot has only these two parts, each with more in it.
      change?.bytes[.swiftObjects] = new.memory.swiftObjects - old.memory.swiftObjects
      change?.bytes[.otherBlocks] = new.memory.otherBlocks - old.memory.otherBlocks
    }
  }

  private static func warnings(aboutComparing old: EarlierHeap, with new: HeapSnapshot) -> [String]
  {
    guard old.program.name == new.program.name else {
      return [
        "these are two different programs, \(old.program.name) and \(new.program.name), so their difference does not show growth"
      ]
    }
    guard let earlier = old.memory.time, let later = new.memory.time, later < earlier else {
      return []
    }
    return [
      "the snapshots are in the wrong order: the first was taken after the second. Give the older first"
    ]
  }
}
