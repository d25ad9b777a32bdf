/// The size of a page on this machine.
package let kernelPageSize = Int(getpagesize())

/// Advice to the kernel about huge pages, which are several times quicker to fill than small ones.
@usableFromInline
package enum HugePages {
  package static let size = 2 << 20

  /// While it is set, this puts pages that are cleared already in the place of some fresh memory.
  package static let supplier = Guarded<(@Sendable (UnsafeMutableRawBufferPointer) -> Void)?>(nil)

  /// Readies memory that is about to be filled, and whose contents do not matter.
  @usableFromInline
  package static func prepare(_ fresh: UnsafeRawBufferPointer) {
    guard fresh.count >= size else { return }
    prefer(in: fresh)
    supplier.withLock { $0?(.init(mutating: fresh)) }
  }

  package static func prefer(in memory: UnsafeRawBufferPointer) {
    #if os(Linux)
      if memory.count >= size { advise(MADV_HUGEPAGE, on: memory) }
    #endif
  }

  package static func avoid(in memory: UnsafeRawBufferPointer) {
    #if os(Linux)
      advise(MADV_NOHUGEPAGE, on: memory)
    #endif
  }

  private static func advise(_ advice: Int32, on memory: UnsafeRawBufferPointer) {
    let start = UnsafeMutableRawPointer(mutating: memory.baseAddress)
    let page = Int(bitPattern: start) & -kernelPageSize
    madvise(UnsafeMutableRawPointer(bitPattern: page), memory.count, advice)
  }
}

extension Array {
  /// Reserves room, and if that is large asks for huge pages.
  @inlinable package mutating func reserveHugePages(for count: Int) {
    reserveCapacity(count)
    let room = (capacity - self.count) * MemoryLayout<Element>.stride
    withUnsafeBytes { used in
      HugePages.prepare(.init(start: used.baseAddress?.advanced(by: used.count), count: room))
    }
  }
}
