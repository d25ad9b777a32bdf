/// The memory that one thread's frames may fill, with the guard below it.
package struct ThreadStack: Sendable {
  /// More than the size of glibc's `struct pthread`, which is its record of a thread.
  private static let controlBlockSize = 4096
  private static let mostThreadLocalBytes = 1 << 20
  /// A little more than the record has from the stack's start to its own end, on arm64.
  private static let restOfRecord = 768

  let range: Range<Address>
  /// The thread pointer, which lies near the top of the stack. The main stack has none.
  let controlBlock: Address?
  private let record: Range<Address>

  package init(main range: Range<Address>) {
    self.range = range
    controlBlock = nil
    record = 0..<0
  }

  private init(range: Range<Address>, controlBlock: Address, record: Range<Address>) {
    self.range = range
    self.controlBlock = controlBlock
    self.record = record
  }

  /// Where glibc's record of a thread lies, at most, given its thread pointer.
  package static func record(around threadPointer: Address, on architecture: Architecture) -> Range<
    Address
  > {
    let size = UInt(controlBlockSize)
    return architecture.threadLocals == .below
      ? threadPointer..<threadPointer + min(size, .max - threadPointer)
      : threadPointer - min(size, threadPointer)..<threadPointer
  }

  /// Fails unless `bytes` are the record of a thread whose stack glibc has mapped.
  ///
  /// Somewhere in it, the stack's start, its size and the size of its guard follow each other. The
  /// memory map cannot tell those: from glibc 2.42 a guard is no mapping of its own, and
  /// neighbouring stacks merge.
  package init?(
    controlBlock address: Address, record bytes: UnsafeRawBufferPointer,
    on architecture: Architecture
  ) {
    // On x86-64 the record points at itself twice.
    let isRecord =
      architecture.threadLocals == .above
      || bytes.word(at: 0) == address && bytes.word(at: 16) == address
    guard isRecord, let (range, _) = Self.stack(in: bytes, endingAfter: address, on: architecture)
    else { return nil }
    self.init(
      range: range, controlBlock: address, record: Self.record(around: address, on: architecture))
  }

  private static func stack(
    in bytes: UnsafeRawBufferPointer, endingAfter address: Address, on architecture: Architecture
  ) -> (range: Range<Address>, offset: Int)? {
    let room = architecture.threadLocals == .below ? 4 * controlBlockSize : mostThreadLocalBytes
    for offset in stride(from: 0, to: bytes.count, by: 8).reversed() {
      let start = bytes.word(at: offset)
      let size = bytes.word(at: offset + 8)
      let guardSize = bytes.word(at: offset + 16)
      guard start > 0, start < address, address < Address.limit, guardSize > 0, guardSize < size,
        (start | guardSize) % UInt(Address.pageSize) == 0,
        (1...UInt(room)).contains(size &- (address - start))
      else { continue }
      return (start..<(start + size).roundedUp(to: Address.pageSize), offset)
    }
    return nil
  }

  /// The stack that glibc has kept from an ended thread, if one ends at an address.
  private init?(
    endingAt end: Address, threadLocalSize: Int, in memory: FrozenMemory,
    on architecture: Architecture
  ) {
    guard architecture.threadLocals == .above else {
      let places = stride(from: end.offset(by: -Self.controlBlockSize), to: end, by: 64)
      guard
        let found = places.lazy.compactMap({ Self(controlBlock: $0, in: memory, on: architecture) })
          .first
      else { return nil }
      self = found
      return
    }
    // Nothing marks the record here, so only the place of the three words in it is known.
    let size = threadLocalSize + 2 * Self.controlBlockSize
    guard end > size, let bytes = memory.bytes(at: end.offset(by: -size), count: size),
      let (range, offset) = Self.stack(in: bytes, endingAfter: end - 1, on: architecture),
      range.upperBound == end
    else { return nil }
    let pointer = end.offset(by: offset - size + Self.restOfRecord)
    self.init(
      range: range, controlBlock: pointer, record: Self.record(around: pointer, on: architecture))
  }

  private init?(
    controlBlock address: Address, in memory: FrozenMemory, on architecture: Architecture
  ) {
    let record = Self.record(around: address, on: architecture)
    guard let bytes = memory.bytes(from: record.lowerBound) else { return nil }
    self.init(controlBlock: address, record: bytes.slice(0, record.count), on: architecture)
  }

  /// All of it but glibc's record, which is all that matters once its thread has ended.
  var partsBesideRecord: [Range<Address>] { [range].subtracting([record]) }

  /// The frames that have returned, if `stackPointer` is in this stack.
  package func deadPart(below stackPointer: Address, on architecture: Architecture) -> Range<
    Address
  >? {
    guard range.contains(stackPointer) else { return nil }
    return range.lowerBound..<max(range.lowerBound, stackPointer.offset(by: -architecture.redZone))
  }

  /// The stacks of a process in address order, with those that glibc keeps after their threads.
  static func all(
    in mappings: [Mapping], threads: [ThreadState], threadLocalSize: Int, memory: FrozenMemory,
    on architecture: Architecture
  )
    -> [ThreadStack]
  {
    var stacks = threads.compactMap {
      Self(controlBlock: $0.threadPointer, in: memory, on: architecture)
    }
    var tried = Set(stacks.map(\.range.upperBound))
    // An ended thread's stack ends where its mapping does, or where another stack begins.
    var ends = mappings.filter { $0.isAnonymous && $0.isWritable }.map(\.range.upperBound)
    ends += stacks.map(\.range.lowerBound)
    while let end = ends.popLast() {
      guard tried.insert(end).inserted,
        let found = Self(
          endingAt: end, threadLocalSize: threadLocalSize, in: memory, on: architecture)
      else { continue }
      stacks.append(found)
      ends.append(found.range.lowerBound)
    }
    stacks += mappings.filter(\.isMainStack).map { ThreadStack(main: $0.range) }
    return stacks.sorted { $0.range.lowerBound < $1.range.lowerBound }
  }
}
