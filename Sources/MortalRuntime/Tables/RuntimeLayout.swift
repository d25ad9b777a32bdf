import MortalImage
import MortalSystem

/// What each version of Swift's libraries keeps where, on a 64-bit processor.
///
/// Each comment names the type in the library's source. Offsets that are in no table of versions
/// are the same from Swift 6.0 to 6.3. A static build states no version, so a process is matched to
/// a row by the shape of its records.
package enum RuntimeLayout {
  // MARK: What differs between versions

  static let tasks = [
    // Swift 6.2 and 6.3.
    Task(size: 208),
    // Swift 6.0.
    Task(size: 192),
    // Swift 6.2 on arm64, where the mutex inside it is larger.
    Task(size: 224),
  ]

  package static let observers = [
    // Swift 6.3.
    Observers(keyType: "Optional<String>", keyStride: 16, boxedType: nil),
    // Swift 6.0 to 6.2.
    Observers(keyType: "AnyHashable", keyStride: 40, boxedType: Existential.type),
  ]

  // MARK: The language

  /// `SwiftSpareBitsMask`: the bits in which strings and enums keep flags beside an address.
  static let spareBitsOfPointer: UInt = 0xff00_0000_0000_0007

  /// `OpaqueExistentialContainer`, which begins with the value or with a reference to its box.
  package enum Existential {
    package static let bufferSize = 24
    package static let type = 24
    static let witnessTables = 32
  }

  /// A closure, which begins with its function.
  package enum Closure {
    package static let context = 8
    static let size = 16
  }

  /// `SwiftError`: the box of a thrown error.
  package enum ErrorBox {
    package static let type = 16
    package static let value = 32
  }

  /// `_ContiguousArrayStorage`.
  enum ArrayStorage {
    static let count = 16
    /// Its lowest bit is a flag.
    static let capacityAndFlags = 24
  }

  /// `__RawDictionaryStorage`, and `__RawSetStorage`, which ends before `values`.
  enum HashTable {
    static let count = 16
    /// The base-two logarithm of the number of buckets, in one byte.
    static let scale = 32
    static let keys = 48
    static let values = 56
    static let dictionarySize = 64
  }

  /// `_DequeBuffer`, in swift-collections and in the runtime's own copy of it.
  package enum Deque {
    package static let className = "_DequeBuffer"
    package static let count = 24
  }

  /// `__StringStorage`.
  enum StringStorage {
    static let capacityAndFlags = 16
    static let countAndFlags = 24
    static let capacityMask: UInt = 0xffff_ffff_ffff
    /// Whether a pointer to a table of UTF-16 offsets follows the bytes.
    static let hasBreadcrumbs: UInt = 1 << 63
    static let bytes = 32
  }

  /// The most bytes that a `String` keeps in its own two words.
  package static let longestShortString = 15

  /// `_StringObject`: the two words of a `String`.
  enum StringObject {
    static let object = 8
    static let discriminator = 15
    static let isSmall: UInt8 = 0x20
    static let isImmortal: UInt8 = 0x80
    static let smallCountMask: UInt8 = 0x0f
    /// `nativeBias`: how far before a literal's bytes the string points.
    static let bias = 32
  }

  // MARK: Concurrency

  /// `AsyncTask`, and the records that belong to it.
  struct Task {
    /// The size of the fixed part. Fragments for a child, a group and a result follow it.
    let size: Int

    /// The variable in which some builds state their layout for debuggers, and its value in every
    /// row.
    static let versionSymbol = "_swift_concurrency_debug_internal_layout_version"
    static let statedVersion: UInt32 = 1

    static let flags = 32
    static let id = 36
    static let resumeFunction = 56
    static let resumeContext = 64
    static let status = 96
    static let firstRecord = 104
    static let firstSlab = 120

    /// `ChildFragment` has the parent, and then the next sibling.
    static let childFragmentSize = 16
    static let nextSibling = 8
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

    /// `StackAllocator::Slab`, which begins with a word that is the same in all slabs.
    enum Slab {
      static let next = 8
      static let usedBytes = 20
      static let frames = 32
    }

    /// `AsyncContext`: one frame, which begins with its caller's.
    enum Frame {
      static let returnAddress = 8
      /// The closure that a task runs lies this far before its first frame, in
      /// `AsyncContextPrefix`.
      static let closureDistance = 24
      /// The least that the result's fragment and that prefix take between the fixed part and the
      /// frame.
      static let leastPrefixSize = 48
    }

    /// `TaskStatusRecord`, which begins with its kind.
    enum Record {
      static let next = 8
      /// In the `ChildTaskStatusRecord` of an `async let`.
      static let child = 16
      /// In a `TaskDependencyStatusRecord`.
      static let dependencyKind = 32
      static let waitingTask = 40
    }

    enum Group {
      /// `NumWords_TaskGroup` words.
      static let size = 256
      /// libstdc++'s `_GLIBCXX_DEQUE_BUF_SIZE`.
      static let queueBlockSize: UInt = 512
    }
  }

  // MARK: Dispatch and Foundation

  package enum Dispatch {
    /// `dispatch_continuation_s`: one piece of work, such as a source's handler.
    package static let workSize = 64
    /// In a piece of work that a thread keeps for reuse.
    package static let cachedCount = 8
    package static let nextCached = 16

    /// Where `dispatch_source_refs_s` begins in its block. One that watches a descriptor has links
    /// first.
    package static let sourceRecordOffsets = [0, 24]
    /// That record begins with its type, which the complement of the source's address follows.
    package static let sourceOwner = 8
    /// `dispatch_source_type_s` begins with its name, which the kernel's filter follows.
    static let sourceFilter = 8

    /// In a `dispatch_semaphore_s`, which begins with its class.
    static let semaphoreValue = 48
    static let semaphoreFirstValue = 56
    static let semaphoreFutex = 64
  }

  /// A closure that was handed to C: `Block_layout`, which begins with its class.
  package enum Block {
    package static let flags = 8
    package static let function = 16
    package static let descriptor = 24
    package static let sizeInDescriptor = 8
    /// `BLOCK_NEEDS_FREE`.
    package static let isOnHeap: UInt = 1 << 24
    /// `BLOCK_HAS_COPY_DISPOSE`: it owns some of what it captures.
    static let hasHelpers: UInt = 1 << 25
    /// `BLOCK_REFCOUNT_MASK`. The count stays at its highest value once it has reached that.
    static let countMask: UInt = 0xfffe
    /// `BLOCK_DEALLOCATING`.
    static let isDying: UInt = 1

    /// Where its captures begin. A block that Swift made has just a closure there.
    static let captures = 32
    static let sizeForSwift = 48
    /// The block of a `DispatchWorkItem` has a `dispatch_block_private_data_s` there, which begins
    /// with `DISPATCH_BLOCK_PRIVATE_DATA_MAGIC`, and owns the block that does the work.
    static let workItemMark: UInt = 0xd159_b10c
    static let innerBlock = 72
  }

  /// `__CFRunLoopTimer`, whose start has parts of the C library's that vary in size.
  package enum Timer {
    /// Where its pointer back to Foundation's timer may lie.
    package static let ownerOffsets = 64..<512
    /// How far before that pointer its interval lies.
    package static let intervalDistance = 48
  }

  /// A notification centre's dictionary from each name to the observers of that name.
  package struct Observers: Sendable {
    package let keyType: String
    /// A key begins with the name, as a `String`.
    package let keyStride: Int
    /// Where a key has the type of what it boxes. Only a name is a `String`.
    package let boxedType: Int?
  }
}
