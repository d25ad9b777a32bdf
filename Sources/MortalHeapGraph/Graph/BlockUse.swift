import MortalGraph

/// How much of some blocks is really used. Most blocks are small and full, and are in no list.
package struct BlockUse: Sendable {
  /// A number of bytes that belongs to a node.
  package struct Amount: Sendable {
    package let node: Node
    package let bytes: Int

    package init(node: Node, bytes: Int) {
      self.node = node
      self.bytes = bytes
    }
  }

  /// The pages of large blocks that were never written, and so take no memory.
  package var untouched: [Amount] = []
  /// The room in large collections that has no elements yet.
  package var spare: [Amount] = []
  /// For each slice, the bytes of its storage that it shows.
  package var windows: [Amount] = []

  package init() {}

  package mutating func append(_ other: BlockUse) {
    untouched += other.untouched
    spare += other.spare
    windows += other.windows
  }
}
