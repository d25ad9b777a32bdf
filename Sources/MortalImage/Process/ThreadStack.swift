/// The memory that one thread's frames may fill, with the guard below it.
package struct ThreadStack: Sendable {
  /// More than the size of glibc's `struct pthread`, which is a thread's control block.
  package static let controlBlockSize = 4096

  let range: Range<Address>
  /// It lies on top of the stack, above the thread's own variables. The main stack has none.
  let controlBlock: Address?

  package init(main range: Range<Address>) {
    self.range = range
    controlBlock = nil
  }

  /// Fails unless `bytes` are the control block of a thread whose stack glibc has mapped.
  ///
  /// The block points at itself twice. Somewhere in it, the stack's start, its size and the size of
  /// its guard follow each other. The memory map cannot tell those: from glibc 2.42 a guard is no
  /// mapping of its own, and neighbouring stacks merge.
  package init?(controlBlock address: Address, bytes: UnsafeRawBufferPointer) {
    guard bytes.word(at: 0) == address, bytes.word(at: 16) == address else { return nil }
    for offset in stride(from: 0, to: min(bytes.count, Self.controlBlockSize), by: 8) {
      let start = bytes.word(at: offset)
      let size = bytes.word(at: offset + 8)
      let guardSize = bytes.word(at: offset + 16)
      guard start > 0, start < address, guardSize > 0, guardSize < size,
        (start | guardSize) % UInt(Address.pageSize) == 0,
        (1...UInt(4 * Self.controlBlockSize)).contains(size &- (address - start))
      else { continue }
      range = start..<(start + size).roundedUp(to: Address.pageSize)
      controlBlock = address
      return
    }
    return nil
  }

  /// The frames that have returned, if `stackPointer` is in this stack.
  package func deadPart(below stackPointer: Address, on architecture: Architecture) -> Range<
    Address
  >? {
    guard range.contains(stackPointer) else { return nil }
    return range.lowerBound..<max(range.lowerBound, stackPointer.offset(by: -architecture.redZone))
  }

  /// The stacks of a process in address order, with those that glibc keeps after their threads.
  static func all(in mappings: [Mapping], threads: [ThreadState], memory: FrozenMemory)
    -> [ThreadStack]
  {
    func stack(at controlBlock: Address) -> ThreadStack? {
      memory.bytes(from: controlBlock).flatMap {
        ThreadStack(controlBlock: controlBlock, bytes: $0)
      }
    }
    var stacks = threads.compactMap { stack(at: $0.threadPointer) }
    var tried = Set(stacks.map(\.range.upperBound))
    // An ended thread's stack ends where its mapping does, or where another stack begins.
    var ends = mappings.filter { $0.isAnonymous && $0.isWritable }.map(\.range.upperBound)
    ends += stacks.map(\.range.lowerBound)
    while let end = ends.popLast() {
      guard tried.insert(end).inserted else { continue }
      let places = stride(from: end.offset(by: -controlBlockSize), to: end, by: 64)
      guard let found = places.lazy.compactMap(stack(at:)).first else { continue }
      stacks.append(found)
      ends.append(found.range.lowerBound)
    }
    stacks += mappings.filter(\.isMainStack).map { ThreadStack(main: $0.range) }
    return stacks.sorted { $0.range.lowerBound < $1.range.lowerBound }
  }
}
