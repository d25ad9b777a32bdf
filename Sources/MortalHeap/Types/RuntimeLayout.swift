/// What each version of Swift's libraries keeps where, on a 64-bit processor.
///
/// A static build states no version, so a process is matched to a row by the shape of its records.
enum RuntimeLayout {
  /// `AsyncTask`, and the records that belong to it.
  struct Task {
    /// The size of the fixed part. Fragments for a child, a group and a result follow it.
    let size: Int

    /// The `_swift_concurrency_debug_internal_layout_version` of every row, where it is stated.
    static let statedVersion: UInt32 = 1

    static let flags = 32
    static let id = 36
    static let resumeFunction = 56
    static let resumeContext = 64
    static let status = 96
    static let firstRecord = 104
    static let firstSlab = 120

    /// A child fragment has the parent, and then the next sibling.
    static let childFragmentSize = 16
    static let groupFragmentSize = 8

    /// `JobFlags`.
    enum Flag {
      static let isChild: UInt = 1 << 24
      static let hasResult: UInt = 1 << 25
      static let isInGroup: UInt = 1 << 26
    }

    /// `ActiveTaskStatus`.
    enum Status {
      static let isCancelled: UInt = 0x100
      static let isLocked: UInt = 0x200
      static let isRunning: UInt = 0x800
      static let isEnqueued: UInt = 0x1000
      static let hasDependency: UInt = 0x4000
    }

    /// `FutureFragment`.
    enum Result {
      /// 1 once the task has succeeded, and 2 once it has failed.
      static let outcome = 0
      static let type = 8
      static let error = 16
      static let value = 24
    }

    /// A slab of frames, which begins with a word that is the same in all of them.
    enum Slab {
      static let usedBytes = 20
      static let frames = 32
    }

    /// `TaskStatusRecord`, which begins with its kind.
    enum Record {
      static let next = 8
      /// In a `TaskDependencyStatusRecord`.
      static let dependencyKind = 32
      static let waitingTask = 40
    }
  }

  static let tasks = [
    // Swift 6.2 and 6.3.
    Task(size: 208),
    // Swift 6.0.
    Task(size: 192),
  ]

  /// A notification centre's dictionary from each name to the observers of that name.
  struct Observers {
    /// How the dictionary's type begins.
    let typeName: String
    /// A key begins with the name, as a `String`.
    let keyStride: Int
    /// Where a key has the type of what it boxes. Only a name is a `String`.
    let boxedType: Int?
  }

  static let observers = [
    // Swift 6.3.
    Observers(typeName: "Dictionary<Optional<String>,", keyStride: 16, boxedType: nil),
    // Swift 6.0 to 6.2.
    Observers(typeName: "Dictionary<AnyHashable,", keyStride: 40, boxedType: 24),
  ]

  /// Dispatch, which is the same from Swift 6.0 to 6.3.
  enum Dispatch {
    /// Where the record of a source begins in its block. One that watches a descriptor has links first.
    static let sourceRecordOffsets = [0, 24]
    /// `dispatch_continuation_s`: one piece of work, such as a source's handler.
    static let workSize = 64
    /// In a piece of work that a thread keeps for reuse.
    static let cachedCount = 8
    static let nextCached = 16
    /// In a `dispatch_semaphore_s`, which begins with its class.
    static let semaphoreValue = 48
    static let semaphoreFutex = 64
  }

  /// A closure that was handed to C: `Block_layout`, which begins with its class.
  enum Block {
    static let flags = 8
    static let function = 16
    /// It leads to two words, of which the second is the block's size.
    static let descriptor = 24
    /// `BLOCK_NEEDS_FREE`.
    static let isOnHeap: UInt = 1 << 24
  }

  /// How far Core Foundation's timer has its interval before its pointer back to Foundation's.
  static let timerIntervalDistance = 48
}
