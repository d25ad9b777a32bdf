import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalSystem

/// Matches the agent's records with the live blocks, and keeps the stacks that those have.
struct AllocationReader {
  private(set) var records = AllocationRecords()
  private let tables: AgentTables
  private var positionOfID: [UInt32: Int] = [:]

  init(_ tables: AgentTables, blocks: BlockTable) {
    self.tables = tables
    if tables.recordsEveryBlock {
      // Neighbours often share a stack, and this saves hashing for them.
      var last = (id: UInt32(0), position: UInt32(0))
      var stacks = tables.stackIDs(of: blocks.blocks)
      for node in stacks.indices {
        if stacks[node] != last.id { last = (stacks[node], UInt32(position(of: stacks[node]))) }
        stacks[node] = last.position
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
