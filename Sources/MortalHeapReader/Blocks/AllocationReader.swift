import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalSystem

/// Matches the agent's records with the live blocks, and keeps the stacks that those have.
struct AllocationReader {
  private static let recentCount = 1024

  private(set) var records = AllocationRecords()
  private let tables: AgentTables
  private var positionOfID: [UInt32: Int] = [:]

  init(_ tables: AgentTables, blocks: BlockTable) {
    self.tables = tables
    if tables.recordsEveryBlock {
      // Most blocks have one of a few stacks, and this saves hashing for them.
      var recent = [(id: UInt32, position: UInt32)](repeating: (0, 0), count: Self.recentCount)
      var stacks = tables.stackIDs(of: blocks.blocks)
      for node in stacks.indices {
        let id = stacks[node]
        let slot = Int(id) % Self.recentCount
        if recent[slot].id != id { recent[slot] = (id, UInt32(position(of: id))) }
        stacks[node] = recent[slot].position
      }
      records.stackOfNode = stacks
    }
    for sample in tables.samples.sorted(by: { $0.block < $1.block }) {
      // A block that was freed behind the agent's back leaves its sample.
      guard let node = blocks.index(startingAt: sample.block),
        sample.size <= blocks.blocks[node].size,
        records[Node(node)] == nil
      else { continue }
      let chance = -expm1(-Double(sample.size) / Double(sample.interval))
      records.samples[Node(node)] = .init(
        stack: position(of: sample.stack), weight: Int(1000 / chance))
    }
  }

  /// Adds a stack after the stacks that it comes from, and returns its position.
  private mutating func position(of id: UInt32) -> Int {
    var lineage: [(id: UInt32, stack: AgentTables.Stack)] = []
    var next: UInt32? = id
    while let current = next, positionOfID[current] == nil, let stack = tables.stack(current) {
      lineage.append((current, stack))
      next = stack.origin
    }
    for (id, stack) in lineage.reversed() {
      let origin = stack.origin.flatMap { positionOfID[$0] }
      positionOfID[id] = records.stacks.count
      records.stacks.append(
        .init(sites: stack.frames.map(CodeSite.init), origin: origin, test: stack.test))
    }
    return positionOfID[id] ?? 0
  }
}

extension CodeSite {
  fileprivate init(_ frame: AgentTables.Stack.Frame) {
    switch frame {
    case .returnAddress(let address): self.init(returningTo: address)
    case .resumePoint(let address): self.init(awaitingAt: address)
    }
  }
}
