/// A set of one graph's nodes, at a bit a node.
@usableFromInline
package struct NodeSet: Sendable {
  @usableFromInline var words: [UInt64]

  /// Creates an empty set with room for the nodes below `capacity`.
  package init(capacity: Int) {
    words = Array(repeating: 0, count: (capacity + 63) / 64)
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
