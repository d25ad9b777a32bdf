/// A block of memory that the program has allocated and not freed.
@usableFromInline
package struct Block: Equatable, Sendable {
  @usableFromInline package var start: Address
  /// How many bytes the program may use, which can be more than it asked for.
  @usableFromInline package var size: Int

  @inlinable package init(start: Address, size: Int) {
    self.start = start
    self.size = size
  }

  @inlinable package var range: Range<Address> { start..<start.offset(by: size) }
}

/// A process's live blocks in address order, indexed to find the block at an address at once.
@usableFromInline
package struct BlockTable: Sendable {
  /// A run of blocks that lie close together, and its place in the index.
  @usableFromInline struct Span: Sendable {
    @usableFromInline var start: Address
    @usableFromInline var firstPage: Int
    @usableFromInline var lastPage: Int
  }

  /// One kilobyte of a span: a bit for each 16 bytes in which a block starts.
  @usableFromInline struct Page: Sendable {
    @usableFromInline var starts: UInt64
    @usableFromInline var blocksBefore: Int
  }

  /// A longer gap between two blocks' starts begins a new span, which bounds the index's size.
  private static let longestGap: UInt = 256 << 10

  @usableFromInline package let blocks: [Block]

  @usableFromInline var spans: [Span] = []
  @usableFromInline var pages: [Page] = []
  @usableFromInline let bounds: Range<Address>

  /// Indexes blocks that are in order, do not overlap, and start at least 16 bytes apart.
  package init(_ blocks: [Block]) {
    self.blocks = blocks
    bounds = (blocks.first?.start ?? 0)..<(blocks.last?.range.upperBound ?? 0)
    var index = 0
    while index < blocks.count {
      let (start, firstPage) = (blocks[index].start, pages.count)
      var pageEnd = start
      repeat {
        var page = Page(starts: 0, blocksBefore: index)
        pageEnd += 1024
        while index < blocks.count, blocks[index].start < pageEnd {
          page.starts |= 1 &<< UInt64((blocks[index].start &- start) >> 4 & 63)
          index += 1
        }
        pages.append(page)
      } while index < blocks.count
        && blocks[index].start - blocks[index - 1].start <= Self.longestGap
      spans.append(Span(start: start, firstPage: firstPage, lastPage: pages.count - 1))
    }
  }

  /// The index of the block that holds `address`.
  @inlinable @inline(__always) package func index(containing address: Address) -> Int? {
    bounds.contains(address) ? index(inBounds: address) : nil
  }

  @inlinable func index(inBounds address: Address) -> Int? {
    // A heap has few spans, and nearly all of its blocks are in the first.
    let isInFirst = spans.count == 1 || address < spans[1].start
    let span = spans[isInFirst ? 0 : spans.firstIndex(past: { $0.start > address }) - 1]
    let offset = address &- span.start
    let position = span.firstPage &+ Int(truncatingIfNeeded: offset >> 10)
    let page = pages[min(position, span.lastPage)]
    let upToHere: UInt64 =
      position > span.lastPage ? .max : .max &>> (63 - UInt64(offset >> 4 & 63))
    var index = page.blocksBefore + (page.starts & upToHere).nonzeroBitCount - 1
    if blocks[index].start > address { index -= 1 }
    return address - blocks[index].start < UInt(blocks[index].size) ? index : nil
  }
}
