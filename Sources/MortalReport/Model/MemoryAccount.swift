/// Where a process's resident memory is, or how that has changed.
package struct MemoryAccount: Equatable, Sendable {
  /// Every byte is in just one part. JSON has the raw values.
  package enum Part: String, CaseIterable, Sendable {
    case swiftObjects, buffers, tasks, runtime, otherBlocks, lostBlocks
    case free, allocatorTables, stacks, globals, mappedByHand, mappedFiles
    /// The only part that is not measured.
    case unexplained

    /// The parts that are made of live blocks.
    package static let live: [Part] = [
      .swiftObjects, .buffers, .tasks, .runtime, .otherBlocks, .lostBlocks,
    ]

    package var title: String {
      switch self {
      case .swiftObjects: "live Swift objects"
      case .buffers: "buffers that Swift objects own"
      case .tasks: "tasks and their frames"
      case .runtime: "tables and caches of Swift and Dispatch"
      case .otherBlocks: "other blocks, of C libraries or allocated by hand"
      case .lostBlocks: "lost blocks, which nothing points at"
      case .free: "free, and kept by the allocator for reuse"
      case .allocatorTables: "the allocator's own tables"
      case .stacks: "the threads' stacks"
      case .globals: "globals of the program and its libraries"
      case .mappedByHand: "memory that was mapped by hand"
      case .mappedFiles: "code and other mapped files"
      case .unexplained: "unexplained"
      }
    }
  }

  /// A part that is not known has no entry.
  package var bytes: [Part: Int] = [:]
  package var resident: Int?
  package var threads: Int?
  /// How many are open, by kind.
  package var descriptors: [String: Int]?

  package init() {}

  /// The size of all live blocks.
  package var live: Int? {
    bytes[.swiftObjects] == nil ? nil : Part.live.reduce(0) { $0 + bytes[$1, default: 0] }
  }

  /// The change since an earlier account, in all that both know.
  package func subtracting(_ earlier: MemoryAccount) -> MemoryAccount {
    func difference(_ later: Int?, _ earlier: Int?) -> Int? {
      guard let later, let earlier else { return nil }
      return later - earlier
    }
    var change = MemoryAccount()
    for part in Part.allCases { change.bytes[part] = difference(bytes[part], earlier.bytes[part]) }
    change.resident = difference(resident, earlier.resident)
    change.threads = difference(threads, earlier.threads)
    if let descriptors, let before = earlier.descriptors {
      change.descriptors = descriptors.merging(before.mapValues(-), uniquingKeysWith: +).filter {
        $0.value != 0
      }
    }
    return change
  }
}
