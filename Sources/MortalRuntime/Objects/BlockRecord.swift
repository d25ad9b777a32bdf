import MortalImage

/// A closure that was handed to C, and what it is known to own.
package struct BlockRecord {
  private typealias Layout = RuntimeLayout.Block

  package enum Contents {
    /// It owns the context of a Swift closure.
    case closure(UnsafeRawBufferPointer)
    /// It is a `DispatchWorkItem`'s, and owns another block. The rest of its words have no type.
    case workItem(inner: Address, rest: UnsafeRawBufferPointer)
  }

  package let contents: Contents
  package let count: UInt32

  /// Fails for a block that C made, and for one whose count cannot be trusted.
  package init?(_ bytes: UnsafeRawBufferPointer, in memory: FrozenMemory) {
    let flags = bytes.word(at: Layout.flags)
    guard flags & Layout.hasHelpers != 0, flags & Layout.isDying == 0,
      (1..<Layout.countMask).contains(flags & Layout.countMask),
      let size = memory.integer(
        UInt.self, at: bytes.word(at: Layout.descriptor), plus: Layout.sizeInDescriptor)
    else { return nil }
    count = UInt32((flags & Layout.countMask) >> 1)

    if bytes.word(at: Layout.captures) == Layout.workItemMark {
      let end = Layout.innerBlock + 8
      contents = .workItem(
        inner: bytes.word(at: Layout.innerBlock), rest: bytes.slice(end, size - end))
    } else if size == Layout.sizeForSwift {
      contents = .closure(bytes.slice(Layout.captures, RuntimeLayout.Closure.size))
    } else {
      return nil
    }
  }
}
