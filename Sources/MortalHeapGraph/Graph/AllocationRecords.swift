import MortalGraph

/// Where the blocks of a heap were allocated, as far as the agent recorded that.
package struct AllocationRecords: Sendable {
  package struct Stack: Sendable {
    /// Innermost first.
    package var sites: [CodeSite]
    /// The stack that started the task which this one ran in. It has a lower position.
    package var origin: Int?
    /// The XCTest that was running.
    package var test: String?

    package init(sites: [CodeSite], origin: Int? = nil, test: String? = nil) {
      self.sites = sites
      self.origin = origin
      self.test = test
    }
  }

  /// What is known about one block.
  package struct Record: Sendable {
    /// Its position in `stacks`.
    package let stack: Int
    /// For a sample, how many blocks it stands for, in thousandths.
    package let weight: Int?

    package init(stack: Int, weight: Int? = nil) {
      self.stack = stack
      self.weight = weight
    }
  }

  /// The first is empty, and stands for a stack that is not known.
  package var stacks = [Stack(sites: [])]
  /// The position of each block's stack, if every block was recorded.
  package var stackOfNode: [UInt32] = []
  package var samples: [Node: Record] = [:]

  package init() {}

  package subscript(node: Node) -> Record? {
    guard node < stackOfNode.count, stackOfNode[Int(node)] > 0 else { return samples[node] }
    return Record(stack: Int(stackOfNode[Int(node)]))
  }

  /// The blocks that have a record, in order.
  package var nodes: [Node] {
    let recorded = stackOfNode.indices.lazy.filter { stackOfNode[$0] > 0 }.map { Node($0) }
    return samples.isEmpty ? Array(recorded) : (Array(recorded) + samples.keys).sorted()
  }

  package var sites: Set<CodeSite> { Set(stacks.lazy.flatMap(\.sites)) }
}
