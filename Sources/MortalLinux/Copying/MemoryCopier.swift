import CMortalShim
import Dispatch
import MortalImage
import MortalSystem

/// Copies the memory of a stopped process.
struct MemoryCopier {
  struct Copy {
    var regions: [FrozenMemory.Region]
    var buffer: MappedBuffer
    /// The pages that refused to be read, in order. They are zero in the copy.
    var unreadable: [Range<Address>]
  }

  private static let pieceSize = 4 << 20

  let thread: pid_t

  func copy(_ plan: CopyPlan, using ready: ReadyPages?) throws(SystemError) -> Copy {
    let ranges = plan.regions
    let buffer = try MappedBuffer(count: ranges.totalSize)
    // A huge page for each scattered small one would cost many times what the program uses.
    HugePages.avoid(in: UnsafeRawBufferPointer(buffer.bytes))
    var offsets = [0]
    for range in ranges { offsets.append(offsets[offsets.count - 1] + range.count) }

    var pieces: [(source: Range<Address>, offset: Int)] = []
    for range in plan.touched {
      let region = ranges.partitioningIndex(where: { $0.upperBound > range.lowerBound })
      let offset = offsets[region] + Int(range.lowerBound - ranges[region].lowerBound)
      if range.count >= Self.pieceSize {
        HugePages.prefer(in: UnsafeRawBufferPointer(buffer.bytes).slice(offset, range.count))
        ready?.replace(.init(rebasing: buffer.bytes[offset..<offset + range.count]))
      }
      for start in stride(from: 0, to: range.count, by: Self.pieceSize) {
        pieces.append((range.dropFirst(start).prefix(Self.pieceSize), offset + start))
      }
    }

    let outcome = Guarded(Result<[Range<Address>], SystemError>.success([]))
    DispatchQueue.concurrentPerform(iterations: pieces.count) { [pieces] index in
      let missed = read(pieces[index].source, into: buffer, at: pieces[index].offset)
      guard missed != .success([]) else { return }
      outcome.withLock { outcome in
        guard case .success(let earlier) = outcome else { return }
        outcome = missed.map { earlier + $0 }
      }
    }
    let regions = zip(ranges, offsets).map { range, offset in
      FrozenMemory.Region(
        start: range.lowerBound, bytes: .init(rebasing: buffer.bytes[offset..<offset + range.count])
      )
    }
    let unreadable = try outcome.withLock { $0 }.get()
    return Copy(regions: regions, buffer: buffer, unreadable: (unreadable + plan.omitted).merged())
  }

  /// Guesses how many blocks a heap has without copying it, from the pointers in a sample of pages.
  func guessBlockCount(in plan: CopyPlan) -> Int {
    let pageCount = plan.touched.totalSize / kernelPageSize
    // An odd step does not keep landing on the same place in equal runs of pages.
    let step = pageCount / 1024 | 1
    var words = [UInt](repeating: 0, count: kernelPageSize / 8)
    var targets = Set<Address>()
    var skip = 0
    for range in plan.touched {
      let pages = range.count / kernelPageSize
      for page in stride(from: skip, to: pages, by: step) {
        let address = range.lowerBound.offset(by: page * kernelPageSize)
        guard mortal_read_memory(thread, address, &words, kernelPageSize) > 0 else { continue }
        targets.formUnion(words.filter { $0 % 16 == 0 && plan.touched.covers($0) })
      }
      skip = ((skip - pages) % step + step) % step
    }
    return targets.count * step
  }

  /// Reads a range, and returns the pages that refused to be read.
  private func read(
    _ range: Range<Address>, into buffer: MappedBuffer, at offset: Int
  ) -> Result<[Range<Address>], SystemError> {
    var done = 0
    var missed: [Range<Address>] = []
    while done < range.count {
      let address = range.lowerBound.offset(by: done)
      let destination = buffer.bytes.baseAddress?.advanced(by: offset + done)
      let count = mortal_read_memory(thread, address, destination, range.count - done)
      if count < 0, errno != EFAULT { return .failure(.last) }
      if count <= 0 { missed.append(address..<address.offset(by: kernelPageSize)) }
      done += count > 0 ? count : kernelPageSize
    }
    return .success(missed)
  }
}
