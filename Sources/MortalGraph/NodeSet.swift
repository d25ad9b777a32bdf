/// A set of one graph's nodes, at a bit a node.
@usableFromInline
package struct NodeSet: Sendable {
  @usableFromInline var words: [UInt64]
  private let capacity: Int

  /// Creates an empty set with room for the nodes below `capacity`.
  package init(capacity: Int) {
    self.capacity = capacity
    words = Array(repeating: 0, count: (capacity + 63) / 64)
  }

  /// The nodes below the capacity that are not in the set.
  package var complement: NodeSet {
    var rest = self
    rest.words = words.map(~)
    if capacity % 64 != 0 { rest.words[words.count - 1] &= 1 << UInt64(capacity % 64) - 1 }
    return rest
  }

  package func isDisjoint(with other: NodeSet) -> Bool {
    zip(words, other.words).allSatisfy { $0 & $1 == 0 }
  }

  package func subtracting(_ other: NodeSet) -> NodeSet {
    var rest = self
    rest.words = zip(words, other.words).map { $0 & ~$1 }
    return rest
  }

  @inlinable package func contains(_ node: Node) -> Bool {
    words[Int(node >> 6)] & (1 &<< UInt64(node & 63)) != 0
  }

  /// Adds a node, and returns whether it is new.
  @inlinable @discardableResult
  package mutating func insert(_ node: Node) -> Bool {
    if contains(node) { return false }
    words[Int(node >> 6)] |= 1 &<< UInt64(node & 63)
    return true
  }

  @inlinable package mutating func remove(_ node: Node) {
    words[Int(node >> 6)] &= ~(1 &<< UInt64(node & 63))
  }
}

extension NodeSet: Sequence {
  /// Gives the nodes in order, and passes over 64 absent ones at a time.
  @usableFromInline
  package struct Iterator: IteratorProtocol {
    @usableFromInline let words: [UInt64]
    @usableFromInline var index = -1
    @usableFromInline var rest: UInt64 = 0

    @usableFromInline init(words: [UInt64]) { self.words = words }

    @inlinable package mutating func next() -> Node? {
      while rest == 0 {
        guard index + 1 < words.count else { return nil }
        index += 1
        rest = words[index]
      }
      defer { rest &= rest - 1 }
      return Node(truncatingIfNeeded: index << 6 | rest.trailingZeroBitCount)
    }
  }

  @inlinable package func makeIterator() -> Iterator { Iterator(words: words) }
}

extension NodeSet {
  /// Numbers the members of a set from 0, in their order.
  package struct Ranks {
    private let words: [UInt64]
    /// How many members lie before each word.
    private var totals: [Node] = []

    package init(of set: NodeSet) {
      words = set.words
      var total: Node = 0
      for word in words {
        totals.append(total)
        total += Node(word.nonzeroBitCount)
      }
    }

    /// How many members are less than a node.
    package subscript(node: Node) -> Node {
      let lower = words[Int(node >> 6)] & ((1 &<< UInt64(node & 63)) - 1)
      return totals[Int(node >> 6)] + Node(lower.nonzeroBitCount)
    }
  }
}
