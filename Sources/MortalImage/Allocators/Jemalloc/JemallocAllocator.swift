import MortalSystem

/// Lists the live blocks of jemalloc.
///
/// Its radix tree leads to every extent. What is in use in those, less what waits in a thread's
/// cache, is live. A thread that was stopped inside jemalloc may have left a few records half
/// changed; more than such threads can explain are damage.
struct JemallocAllocator: Allocator {
  private typealias SizeClass = JemallocLayout.SizeClass

  /// The extents of a heap, if it has a given layout.
  private struct Reading {
    let layout: JemallocLayout
    var extents: [JemallocExtent] = []
    /// The records that made no sense.
    var rejected = Set<Address>()
  }

  /// The most records that one thread changes at once, as when it splits an extent in three.
  private static let recordsInOneChange = 3

  /// The library or the executable that may be jemalloc.
  let image: LoadedImage

  func walk(_ process: FrozenProcess, outside known: [Range<Address>]) -> HeapWalk? {
    guard let tree = JemallocRadixTree(in: image, of: process) else { return nil }
    let ranges = process.writableAnonymousRanges.subtracting(known)
    guard let reading = read(ranges, tree: tree, in: process.memory) else { return nil }

    var walk = HeapWalk()
    walk.rounding = .toSizeClass
    let ownRecords = baseBlocks(in: ranges.subtracting(reading.extents.map(\.range)), of: process)
    let changing = process.threads.filter { isInside($0, ownRecords: ownRecords, of: process) }
    let unbalanced = reading.extents.filter(\.isUnbalancedSlab)
    let unlisted = unlistedSlabCount(
      in: ownRecords, tree: tree, layout: reading.layout, of: process)
    let faults = reading.rejected.count + unbalanced.count + unlisted
    walk.isDamaged = faults > Self.recordsInOneChange * changing.count
    let extents = walk.isDamaged ? reading.extents.filter { !$0.isUnbalancedSlab } : reading.extents

    addBlocks(of: extents, page: tree.page, to: &walk)
    walk.walked = (extents.map(\.range) + ownRecords).merged()
    walk.reserved = (extents.filter(\.isRetained).map(\.range) + ownRecords).merged()
    let caches = JemallocCacheSurvey(
      of: process, layout: reading.layout, blocks: walk.blocks,
      changing: Set(changing.map(\.threadPointer)))
    guard caches.isRecognised else { return nil }
    walk.uncertain = caches.uncertain
    walk.isDamaged = walk.isDamaged || caches.isDamaged
    let free = caches.free
    _ = consume caches
    walk.blocks.remove(atPositions: free)
    return walk
  }

  /// Reads the extents by the layout that most of them have.
  private func read(_ ranges: [Range<Address>], tree: JemallocRadixTree, in memory: FrozenMemory)
    -> Reading?
  {
    for layout in JemallocLayout.all(for: tree.page).reversed() {
      var reading = Reading(layout: layout)
      for range in ranges {
        var start = max(range.lowerBound, reading.extents.last?.range.upperBound ?? 0)
        while start < range.upperBound,
          let (page, entry) = tree.firstEntry(in: start..<range.upperBound)
        {
          let extent = JemallocExtent(
            at: page, entry: entry, tree: tree, layout: layout, in: memory)
          // Only retained addresses may have been unmapped or protected.
          if let extent, extent.isRetained || extent.range.upperBound <= range.upperBound {
            reading.extents.append(extent)
            start = extent.range.upperBound
          } else {
            reading.rejected.insert(entry.record)
            start = page.offset(by: tree.page.size)
          }
        }
      }
      if reading.extents.count > 2 * reading.rejected.count { return reading }
    }
    return nil
  }

  /// Counts the records of slabs that are in use and that the tree has lost. A slab of one page
  /// has only one entry, so no other entry would show the loss.
  private func unlistedSlabCount(
    in ownRecords: [Range<Address>], tree: JemallocRadixTree, layout: JemallocLayout,
    of process: FrozenProcess
  ) -> Int {
    typealias Field = JemallocLayout.Extent
    let page = layout.page
    let places = process.touchedParts(of: ownRecords).lazy.flatMap {
      stride(from: $0.lowerBound, to: $0.upperBound, by: Field.recordAlignment)
    }
    return places.count { place in
      guard let record = process.memory.bytes(at: place, count: Field.freeMap) else {
        return false
      }
      let bits = record.word(at: 0)
      let start = record.word(at: Field.address)
      return Field.isSlab.value(in: bits) == 1
        && layout.state.value(in: bits) == JemallocLayout.State.active.rawValue
        && layout.sizeClass.value(in: bits) < page.smallClassCount
        && record.word(at: Field.size).roundedDown(to: page.size) == page.size
        && start % UInt(page.size) == 0 && process.touched.covers(start)
        && tree.entry(for: start) == nil
    }
  }

  private func addBlocks(of extents: [JemallocExtent], page: JemallocPage, to walk: inout HeapWalk)
  {
    var count = 0
    for extent in extents {
      if case .slab(let slab) = extent.contents { count += slab.usedCount } else { count += 1 }
    }
    // The room to spare is for the few blocks of glibc, and for objects in static data.
    walk.blocks.reserveHugePages(for: count + 1024)
    let padding = padding(of: extents, page: page)
    for extent in extents {
      switch extent.contents {
      case .slab(let slab):
        for first in stride(from: 0, to: slab.regionCount, by: 64) {
          var used = slab.usedRegions(from: first)
          while used != 0 {
            let offset = (first + used.trailingZeroBitCount) * slab.regionSize
            walk.blocks.append(
              Block(start: extent.range.lowerBound.offset(by: offset), size: slab.regionSize))
            used &= used - 1
          }
        }
      case .large(let start, let sizeClass):
        // From 5.3.1 a large block fills its extent, and its class only bounds it. The profiler
        // gives a small block that it samples an extent of its own.
        let isSampled = sizeClass < page.smallClassCount
        let room = Int(extent.range.upperBound - start)
        let size = isSampled ? SizeClass.size(sizeClass) : extent.range.count - padding
        walk.blocks.append(Block(start: start, size: max(8, min(size, room))))
      case .free, .retained:
        break
      }
    }
  }

  /// Unless `cache_oblivious` is off, a large extent has a page more than its block.
  private func padding(of extents: [JemallocExtent], page: JemallocPage) -> Int {
    var votesForPadding = 0
    for extent in extents {
      guard case .large(let start, let sizeClass) = extent.contents,
        sizeClass >= page.smallClassCount
      else { continue }
      let size = SizeClass.size(sizeClass)
      if start != extent.range.lowerBound || extent.range.count > size { votesForPadding += 1 }
      if extent.range.count - page.size <= SizeClass.size(sizeClass - 1) {
        votesForPadding -= 1
      }
    }
    return votesForPadding > 0 ? page.size : 0
  }

  /// The memory that holds jemalloc's own records. They point at blocks, and keep none alive.
  private func baseBlocks(in ranges: [Range<Address>], of process: FrozenProcess)
    -> [Range<Address>]
  {
    typealias Base = JemallocLayout.BaseBlock
    var found: [Range<Address>] = []
    for range in ranges {
      let first = range.lowerBound.roundedUp(to: Base.alignment)
      for start in stride(from: first, to: range.upperBound, by: Base.alignment) {
        guard process.touched.covers(start), let header = process.memory.bytes(at: start, count: 32)
        else { continue }
        let size = header.word(at: Base.size)
        guard size > 0, (size | header.word(at: Base.next)) % UInt(Base.alignment) == 0,
          size <= range.upperBound - start,
          (start + 1...start + size).contains(header.word(at: Base.unused))
        else { continue }
        found.append(start..<start + size)
      }
    }
    return found.merged()
  }

  /// Whether a thread may have been stopped in jemalloc's code, or in something that it called.
  private func isInside(
    _ thread: ThreadState, ownRecords: [Range<Address>], of process: FrozenProcess
  ) -> Bool {
    let awaitsOwnLock = thread.awaitedAddress.map(ownRecords.covers) == true
    guard thread.isBusy || thread.isChangingMappings || awaitsOwnLock else { return false }
    // jemalloc calls only a few shallow functions of the C library.
    let nearFrames = stride(from: 0, to: 512, by: 8).compactMap {
      process.memory.word(at: thread.stackPointer.offset(by: $0))
    }
    return ([thread.instructionPointer] + nearFrames.map(\.unsigned)).contains(
      where: image.codeRanges.merged().covers)
  }
}

extension JemallocExtent {
  fileprivate var isUnbalancedSlab: Bool {
    if case .slab(let slab) = contents { !slab.isConsistent } else { false }
  }

  fileprivate var isRetained: Bool {
    if case .retained = contents { true } else { false }
  }
}
