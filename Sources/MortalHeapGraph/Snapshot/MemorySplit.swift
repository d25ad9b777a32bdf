/// What was measured of a program's memory, apart from the graph.
package struct MemorySplit: Equatable, Sendable {
  /// The resident memory that is no part of the heap.
  package struct OutsideHeap: Equatable, Sendable {
    package var allocatorTables = 0
    package var stacks = 0
    package var globals = 0
    package var mappedByHand = 0
    package var mappedFiles = 0

    package init() {}
  }

  package var swiftObjects = 0
  /// All the live blocks that are not Swift objects.
  package var otherBlocks = 0
  /// What the program has freed, and the allocator keeps. `nil` if the allocator cannot be read.
  package var free: Int?

  // Only a process has these. A core has only the threads, and an older snapshot none.
  package var resident: Int?
  package var outsideHeap: OutsideHeap?
  package var threads: Int?
  package var descriptors: [String: Int]?
  /// In milliseconds since 1970.
  package var time: Int?

  package init(swiftObjects: Int = 0, otherBlocks: Int = 0, free: Int? = nil) {
    self.swiftObjects = swiftObjects
    self.otherBlocks = otherBlocks
    self.free = free
  }
}
