import MortalSystem

/// Everything that was read from one process: its memory, its threads and its executable images.
package struct FrozenProcess: Sendable {
  package let processID: Int32
  package let architecture: Architecture
  package let memory: FrozenMemory
  /// The executable first, then its libraries.
  package let images: [LoadedImage]
  package let threads: [ThreadState]
  /// `nil` if it was still running.
  package let ending: Ending?
  /// Whether it is a fork of another program, which has the stacks of threads that it never ran.
  package let isFork: Bool
  /// How much of its memory refused to be read.
  package let unreadableBytes: Int
  package var usage: ProcessUsage?

  /// The copies of the agent among its images.
  package let agents: [AgentHeader]
  /// The memory of the agent that runs, which is no part of the program's.
  package let agentRange: Range<Address>?

  let mappings: [Mapping]
  /// The ranges that the program had touched, in order.
  let touched: [Range<Address>]
  let stacks: [ThreadStack]
  /// It allows for padding that may not be there.
  private let threadLocalSize: Int

  /// Creates a process. The ranges that were `touched`, and that were `unreadable`, must be in
  /// order.
  package init(
    processID: Int32, architecture: Architecture, memory: FrozenMemory, images: [LoadedImage],
    threads: [ThreadState],
    ending: Ending?, isFork: Bool, mappings: [Mapping], touched: [Range<Address>],
    unreadable: [Range<Address>]
  ) {
    self.processID = processID
    self.architecture = architecture
    self.memory = memory
    self.images = images
    self.threads = threads
    self.ending = ending
    self.isFork = isFork
    self.mappings = mappings
    agents = AgentHeader.all(in: images, memory: memory)
    agentRange = agents.compactMap(\.tables).first { Self.agentTables(in: $0, of: memory) != nil }
    self.touched = touched.subtracting(agentRange.map { [$0] } ?? [])
    threadLocalSize = images.reduce(0) { $0 + $1.threadLocalSize }.roundedUp(to: 8)
    stacks = ThreadStack.all(
      in: mappings, threads: threads, threadLocalSize: threadLocalSize, memory: memory,
      on: architecture)
    // The guard of a stack is meant to refuse.
    unreadableBytes = unreadable.subtracting(stacks.map(\.range).merged()).totalSize
  }

  /// They can be read for as long as its memory lasts.
  package var agentTables: AgentTables? {
    agentRange.flatMap { Self.agentTables(in: $0, of: memory) }
  }

  private static func agentTables(in range: Range<Address>, of memory: FrozenMemory) -> AgentTables?
  {
    memory.bytes(at: range.lowerBound, count: range.count).flatMap {
      AgentTables($0, at: range.lowerBound)
    }
  }

  /// Only code built with `-Onone` links the library that supports it.
  package var isUnoptimised: Bool { images.contains { $0.name == LibraryName.ononeSupport } }

  /// How many threads have no stack in the copy. A thread pointer leads to its own address, or on
  /// arm64 to the table of the thread's variables.
  package var missingStackCount: Int {
    threads.count { thread in
      let word = memory.word(at: thread.threadPointer) ?? 0
      return architecture.threadLocals == .below ? word != thread.threadPointer : word == 0
    }
  }

  package func image(containing address: Address) -> LoadedImage? {
    images.first { $0.range.contains(address) }
  }

  package func isMapped(_ address: Address) -> Bool {
    let index = mappings.partitioningIndex(where: { $0.range.upperBound > address })
    return index < mappings.count && mappings[index].isReadable
      && mappings[index].range.contains(address)
  }

  /// The touched memory that belongs to no image and no file: heaps, stacks and arenas.
  package var anonymousRanges: [Range<Address>] {
    touchedParts(of: mappings.filter(\.isAnonymous).map(\.range).merged())
      .subtracting(images.map(\.range).merged())
  }

  /// All the addresses at which an allocator could keep a heap.
  var writableAnonymousRanges: [Range<Address>] {
    mappings.filter { $0.isAnonymous && $0.isWritable }.map(\.range).merged()
      .subtracting(stackRanges.merged())
  }

  /// An image's variables.
  package func writableRanges(of image: LoadedImage) -> [Range<Address>] {
    mappings.filter { $0.isWritable && $0.range.overlaps(image.range) }
      .map { $0.range.clamped(to: image.range) }.merged()
  }

  /// The parts of some ranges, which must be in order, that the program had touched.
  package func touchedParts(of ranges: [Range<Address>]) -> [Range<Address>] {
    ranges.intersection(touched)
  }

  /// Where a thread keeps the variables of the images, as far as that is mapped.
  package func threadLocalRange(beside threadPointer: Address) -> Range<Address> {
    guard let region = memory.region(containing: threadPointer) else {
      return threadPointer..<threadPointer
    }
    let size = UInt(threadLocalSize)
    return architecture.threadLocals == .below
      ? threadPointer - min(size, threadPointer - region.lowerBound)..<threadPointer
      : threadPointer..<threadPointer + min(16 + size, region.upperBound - threadPointer)
  }

  /// Where a thread's frames end, and what glibc and the images keep for it begins.
  package func startOfThreadData(beside threadPointer: Address) -> Address {
    // glibc's record is smaller than this, and the frames next to it are those that start a thread.
    architecture.threadLocals == .below
      ? threadLocalRange(beside: threadPointer).lowerBound : threadPointer.offset(by: -2304)
  }
}
