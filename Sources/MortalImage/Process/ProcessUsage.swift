/// What the kernel says that a process uses. A core has none of this.
package struct ProcessUsage: Sendable {
  /// The bytes of its pages that are in memory or in swap.
  package let resident: Int
  /// Those of them that belong to files or to shared memory.
  package let files: Int
  /// The pages that are its own alone, in order.
  package let privatePages: [Range<Address>]
  /// How many descriptors of each kind it has open; `nil` if they were not counted.
  package var descriptors: [String: Int]?

  package init(resident: Int, files: Int, privatePages: [Range<Address>]) {
    self.resident = resident
    self.files = files
    self.privatePages = privatePages
  }
}
