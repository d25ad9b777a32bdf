import MortalSystem

/// A process's live blocks in address order, indexed to find the block at an address at once.
@usableFromInline
package struct BlockTable: Sendable {
  /// A run of blocks that lie close together, and its place in the index.
  @usableFromInline struct Span: Sendable {
    @usableFromInline var start: Address = 0
    /// Where the next span starts.
    @usableFromInline var end: Address = 0
    @usableFromInline var firstPage = 0
    @usableFromInline var lastPage = 0
  }

  /// 64 slots of a span, with a bit for each in which a block starts.
  @usableFromInline struct Page: Sendable {
    @usableFromInline var starts: UInt64
    @usableFromInline var blocksBefore: Int
  }

  /// A longer gap between two blocks' starts begins a new span, which bounds the index's size.
  private static let longestGap: UInt = 256 << 10

  @usableFromInline package let blocks: [Block]

  @usableFromInline var spans: [Span] = []
  /// Most lookups end here, with no search.
  @usableFromInline var largestSpan = Span()
  @usableFromInline var pages: [Page] = []
  @usableFromInline package let bounds: Range<Address>
  /// A slot is 16 bytes, or 8 in a heap whose blocks can lie that close.
  @usableFromInline let slotShift: UInt
  /// Whether each block starts just where a slot does.
  @usableFromInline let isAligned: Bool

  /// Indexes blocks that are in order, do not overlap, and start at least 8 bytes apart.
  package init(_ blocks: [Block]) {
    self.blocks = blocks
    bounds = (blocks.first?.start ?? 0)..<(blocks.last?.range.upperBound ?? 0)
    var smallest = Int.max
    var startBits: Address = 0
    for block in blocks {
      smallest = min(smallest, block.size)
      startBits |= block.start
    }
    slotShift = smallest < 16 || startBits % 16 != 0 ? 3 : 4
    isAligned = startBits % 8 == 0
    var next = 0
    while next < blocks.count { next = addSpan(from: next) }
    largestSpan = spans.max { $0.lastPage - $0.firstPage < $1.lastPage - $1.firstPage } ?? Span()
  }

  /// Indexes the span that begins with a block, and returns the first block after it.
  private mutating func addSpan(from first: Int) -> Int {
    var span = Span(start: blocks[first].start, firstPage: pages.count)
    var index = first
    var pageEnd = span.start
    repeat {
      var page = Page(starts: 0, blocksBefore: index)
      pageEnd += 64 << slotShift
      while index < blocks.count, blocks[index].start < pageEnd {
        page.starts |= 1 &<< UInt64((blocks[index].start &- span.start) &>> slotShift & 63)
        index += 1
      }
      pages.append(page)
    } while index < blocks.count && blocks[index].start - blocks[index - 1].start <= Self.longestGap
    span.lastPage = pages.count - 1
    span.end = index < blocks.count ? blocks[index].start : bounds.upperBound
    spans.append(span)
    return index
  }

  /// The index of the block that holds `address`.
  @inlinable @inline(__always) package func index(containing address: Address) -> Int? {
    bounds.contains(address) ? index(inBounds: address) : nil
  }

  /// The index of the block that starts at `address`. This needs no look at the block itself.
  @inlinable @inline(__always) package func index(startingAt address: Address) -> Int? {
    let offset = address &- largestSpan.start
    let slot = offset &>> slotShift
    let position = largestSpan.firstPage &+ Int(truncatingIfNeeded: slot >> 6)
    guard address >= largestSpan.start, position < largestSpan.lastPage, isAligned else {
      return index(containing: address).flatMap { blocks[$0].start == address ? $0 : nil }
    }
    let page = pages[position]
    let bit: UInt64 = 1 &<< UInt64(slot & 63)
    guard page.starts & bit != 0, slot &<< slotShift == offset else { return nil }
    return page.blocksBefore &+ (page.starts & (bit &- 1)).nonzeroBitCount
  }

  @inlinable func index(inBounds address: Address) -> Int? {
    let isInLargest = address >= largestSpan.start && address < largestSpan.end
    let span =
      isInLargest ? largestSpan : spans[spans.partitioningIndex(where: { $0.end > address })]
    let slot = (address &- span.start) &>> slotShift
    let position = span.firstPage &+ Int(truncatingIfNeeded: slot >> 6)
    let page = pages[min(position, span.lastPage)]
    let upToHere: UInt64 = position > span.lastPage ? .max : .max &>> (63 - UInt64(slot & 63))
    var index = page.blocksBefore + (page.starts & upToHere).nonzeroBitCount - 1
    if blocks[index].start > address { index -= 1 }
    return address - blocks[index].start < UInt(blocks[index].size) ? index : nil
  }
}
