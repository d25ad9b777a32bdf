import MortalImage
import MortalSystem

/// One task's record, read by one version's layout.
package struct AsyncTask {
  private typealias Offset = RuntimeLayout.Task

  /// `TaskStatusRecordKind`.
  package enum RecordKind: UInt8 {
    case dependency, asyncLet, group, cancellationHandler
  }

  /// What a suspended task waits for.
  package enum Dependency: Hashable, Sendable {
    case continuation
    /// Another task, or a group.
    case task
  }

  /// How a task ended, and where it keeps what it ended with.
  package enum Outcome: Hashable {
    /// The value lies at the first offset from `start` on that suits the alignment of its type.
    case value(type: Address, start: Int)
    case error(type: Address, offset: Int)

    /// The metadata of the type that the task was to give.
    package var resultType: Address {
      switch self {
      case .value(let type, _), .error(let type, _): type
      }
    }
  }

  private static let deepestStack = 64
  private static let mostRecords = 4096

  package let address: Address
  let bytes: UnsafeRawBufferPointer
  private let layout: RuntimeLayout.Task
  private let memory: FrozenMemory

  init(
    _ bytes: UnsafeRawBufferPointer, at address: Address, layout: RuntimeLayout.Task,
    in memory: FrozenMemory
  ) {
    self.address = address
    self.bytes = bytes
    self.memory = memory
    self.layout = layout
  }

  private var fixedSize: Int { layout.size }

  // MARK: Its state

  package var isChild: Bool { hasFlag(Offset.Flag.isChild) }
  package var isInGroup: Bool { hasFlag(Offset.Flag.isInGroup) }
  package var isCancelled: Bool { hasStatus(Offset.Status.isCancelled) }
  package var isEnqueued: Bool { hasStatus(Offset.Status.isEnqueued) }
  /// Whether a thread runs it, or is changing its records.
  package var isRunning: Bool { hasStatus(Offset.Status.isRunning | Offset.Status.isLocked) }
  /// Whether it is the first task that the program made.
  package var isFirst: Bool { bytes.value(UInt32.self, at: Offset.id) == 1 }
  var hasDependency: Bool { hasStatus(Offset.Status.hasDependency) }

  private func hasFlag(_ mask: UInt) -> Bool { bytes.word(at: Offset.flags) & mask != 0 }
  private func hasStatus(_ mask: UInt) -> Bool { bytes.word(at: Offset.status) & mask != 0 }

  /// Where it records its result, if it has one.
  var resultOffset: Int? {
    guard hasFlag(Offset.Flag.hasResult) else { return nil }
    let childSize = isChild ? Offset.childFragmentSize : 0
    let groupSize = isInGroup ? Offset.groupFragmentSize : 0
    return fixedSize + childSize + groupSize
  }

  /// `nil` until it has finished.
  package var outcome: Outcome? {
    guard let result = resultOffset else { return nil }
    let type = bytes.word(at: result + Offset.Result.type)
    return switch bytes.word(at: result + Offset.Result.outcome) {
    case 1: .value(type: type, start: result + Offset.Result.value)
    case 2: .error(type: type, offset: result + Offset.Result.error)
    default: nil
    }
  }

  // MARK: Its status records

  var recordAddresses: [Address] {
    list(
      from: bytes.word(at: Offset.firstRecord), link: Offset.Record.next, limit: Self.mostRecords)
  }

  package var recordKinds: [RecordKind] { recordAddresses.compactMap(kind(ofRecord:)) }

  /// `nil` if it waits for nothing, or only for an executor.
  package var dependency: Dependency? {
    guard let record = recordAddresses.first(where: { kind(ofRecord: $0) == .dependency }) else {
      return nil
    }
    // `DependencyKind`: 1 is a task, 2 a continuation and 3 a group.
    return switch memory.integer(UInt32.self, at: record, plus: Offset.Record.dependencyKind) {
    case 1, 3: .task
    case 2: .continuation
    default: nil
    }
  }

  /// Whether it has taken a result out of the queue of its innermost group.
  ///
  /// That queue is a `std::deque`. Its place in the group differs between versions, so it is found
  /// by its first iterator: a position, and then the bounds of the block that has the position.
  package var hasTakenResults: Bool {
    guard let record = recordAddresses.first(where: { kind(ofRecord: $0) == .group }),
      let group = memory.bytes(from: record)
    else { return false }
    for offset in stride(from: 0, to: Offset.Group.size, by: 8) {
      let position = group.word(at: offset)
      let start = group.word(at: offset + 8)
      let end = group.word(at: offset + 16)
      guard end &- start == Offset.Group.queueBlockSize, position &- start < end &- start else {
        continue
      }
      return position > start
    }
    return false
  }

  private func kind(ofRecord record: Address) -> RecordKind? {
    memory.load(UInt8.self, at: record).flatMap(RecordKind.init)
  }

  // MARK: Its relatives

  package var parent: AsyncTask? { isChild ? task(at: bytes.word(at: fixedSize)) : nil }

  /// The tasks of its `async let`s, or `nil` if one cannot be read. They lie among its own frames.
  package var asyncLets: [AsyncTask]? {
    let records = recordAddresses.filter { kind(ofRecord: $0) == .asyncLet }
    let children = records.compactMap {
      memory.word(at: $0.offset(by: Offset.Record.child)).flatMap(task(at:))
    }
    return children.count == records.count ? children : nil
  }

  private func task(at other: Address) -> AsyncTask? {
    guard let rest = memory.bytes(from: other), rest.word(at: 0) == bytes.word(at: 0) else {
      return nil
    }
    return AsyncTask(rest, at: other, layout: layout, in: memory)
  }

  // MARK: Its frames

  /// The frames, innermost first.
  private var frames: [Address] {
    list(from: bytes.word(at: Offset.resumeContext), link: 0, limit: Self.deepestStack)
  }

  /// The code that it will run next, and then the code that each frame returns to.
  package var backtrace: [Address] {
    let returns = frames.compactMap { memory.word(at: $0.offset(by: Offset.Frame.returnAddress)) }
    return [bytes.word(at: Offset.resumeFunction)] + returns
  }

  /// The closure that it runs, which it owns, and its other words that may keep something in use.
  package var references: (closure: UnsafeRawBufferPointer?, words: [UnsafeRawBufferPointer]) {
    let end = usedSize
    let closure = closureOffsets(before: end)
    // A child's link to its next sibling neither holds nor wakes that sibling.
    let sibling = fixedSize + Offset.nextSibling
    let skipped = [isChild ? sibling..<sibling + 8 : nil, closure].compactMap(\.self)

    var words: [UnsafeRawBufferPointer] = []
    var start = ObjectHeader.size
    for range in skipped {
      words.append(bytes.slice(start, range.lowerBound - start))
      start = range.upperBound
    }
    words.append(bytes.slice(start, end - start))
    return (closure.map { bytes.slice($0.lowerBound, $0.count) }, words)
  }

  /// The first slab of frames that is a block of its own. A task keeps its slabs until it is freed.
  package var firstOuterSlab: Address? {
    let slabs = list(from: bytes.word(at: Offset.firstSlab), link: Offset.Slab.next, limit: 2)
    return slabs.first { $0 &- address >= bytes.count }
  }

  /// The frames of a slab that have not returned.
  package static func usedPart(ofSlab slab: UnsafeRawBufferPointer) -> UnsafeRawBufferPointer {
    let used = slab.value(UInt32.self, at: Offset.Slab.usedBytes) ?? 0
    return slab.slice(0, Offset.Slab.frames + Int(used))
  }

  /// Its size without the frames that have returned, if its first slab lies inside it.
  private var usedSize: Int {
    let slab = Int(bitPattern: bytes.word(at: Offset.firstSlab) &- address)
    guard slab >= fixedSize, slab < bytes.count else { return bytes.count }
    return slab + Self.usedPart(ofSlab: bytes.slice(slab)).count
  }

  private func closureOffsets(before end: Int) -> Range<Int>? {
    guard let outermost = frames.last else { return nil }
    let frame = Int(bitPattern: outermost &- address)
    guard frame >= fixedSize + Offset.Frame.leastPrefixSize, frame < end else { return nil }
    let start = frame - Offset.Frame.closureDistance
    return start..<start + RuntimeLayout.Closure.size
  }

  /// The members of a linked list. A damaged list may never end, so there is a limit.
  private func list(from head: Address, link: Int, limit: Int) -> [Address] {
    let all = sequence(first: head) { memory.word(at: $0.offset(by: link)) }
    return Array(all.prefix(limit).prefix { $0 != 0 })
  }
}
