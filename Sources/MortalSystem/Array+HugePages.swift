/// Advice to the kernel about huge pages, which are several times quicker to fill than small ones.
@usableFromInline
package enum HugePages {
  package static let size = 2 << 20

  @usableFromInline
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
    let page = Int(bitPattern: start) & -Int(getpagesize())
    madvise(UnsafeMutableRawPointer(bitPattern: page), memory.count, advice)
  }
}

extension Array {
  /// Reserves room, and if that is large asks for huge pages.
  @inlinable package mutating func reserveHugePages(for count: Int) {
    reserveCapacity(count)
    let size = capacity * MemoryLayout<Element>.stride
    withUnsafeBytes { HugePages.prefer(in: .init(start: $0.baseAddress, count: size)) }
  }
}
