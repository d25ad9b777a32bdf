extension FrozenProcess {
  /// The area below the stack pointer that a leaf function may use.
  private static let redZone = 128

  /// The memory in which a pointer keeps its target in use: globals, live stack frames,
  /// thread-local variables, and anything mapped by hand. It includes the allocator's heaps.
  package var rootRanges: [Range<Address>] {
    touchedParts { $0.isWritable || $0.isAnonymous }.subtracting(deadStack.merged())
  }

  /// The threads whose registers matter, each with its stack. The main thread is number 1.
  package var rootThreads: [(number: Int, state: ThreadState, stack: Range<Address>?)] {
    let (returned, stacks) = (threadThatReturnedFromMain?.stackPointer, stackRanges)
    let others = threads.filter { $0.id != processID }.sorted { $0.id < $1.id }
    let numbered = threads.filter { $0.id == processID }.map { (1, $0) } + zip(2..., others)
    return numbered.filter { $1.stackPointer != returned }.map { number, thread in
      (number, thread, stacks.first { $0.contains(thread.stackPointer) })
    }
  }

  /// Whether `main` returned, so that the locals of its frames were released in the usual way.
  package var mainReturned: Bool { threadThatReturnedFromMain != nil }

  /// The stacks of all threads, in use or not.
  package var stackRanges: [Range<Address>] { stacks.map(\.range) }

  /// Frames that have returned. Their stale pointers would hide leaks.
  private var deadStack: [Range<Address>] {
    let returned = threadThatReturnedFromMain?.stackPointer
    return stacks.compactMap { range, controlBlock in
      if let returned, range.contains(returned) { return range }
      if let top = threads.map(\.stackPointer).filter(range.contains).min() {
        return range.lowerBound..<max(range.lowerBound, top.offset(by: -Self.redZone))
      }
      // glibc keeps the stack of an ended thread for reuse. Only its control block still matters.
      guard let controlBlock, !isFork,
        !threads.contains(where: { $0.threadPointer == controlBlock })
      else { return nil }
      return range.lowerBound..<controlBlock
    }
  }

  /// The main stack, and each mapping that has a guard below it and a thread's control block on top.
  private var stacks: [(range: Range<Address>, controlBlock: Address?)] {
    zip(mappings, mappings.dropFirst()).compactMap { below, mapping in
      if mapping.name == "[stack]" { return (mapping.range, nil) }
      guard mapping.isAnonymous, mapping.isWritable, !below.isReadable,
        below.range.upperBound == mapping.range.lowerBound
      else { return nil }
      return controlBlock(atopStackIn: mapping.range).map {
        (mapping.range.lowerBound..<$0.roundedUp(to: Address.pageSize), $0)
      }
    }
  }

  /// Finds glibc's `struct pthread`, which points at itself twice, in the last page of a stack.
  ///
  /// The kernel may have merged later mappings into this one, so it need not be the last page here.
  private func controlBlock(atopStackIn range: Range<Address>) -> Address? {
    if let live = threads.map(\.threadPointer).filter(range.contains).min() {
      // The main thread's control block lies apart from its stack.
      return threads.contains { $0.threadPointer == live && range.contains($0.stackPointer) }
        ? live : nil
    }
    return stride(from: range.upperBound - UInt(Address.pageSize), to: range.upperBound, by: 64)
      .first { memory.word(at: $0) == $0 && memory.word(at: $0 + 16) == $0 }
  }

  /// The thread in which libc called `exit` after `main` returned, if that is how it all ended.
  private var threadThatReturnedFromMain: ThreadState? {
    guard case .exited = ending, let thread = threads.first(where: \.isEndingProcess),
      let libc = images.first(where: \.isLibc),
      let exit = libc.export(named: "exit"), let start = libc.export(named: "__libc_start_main"),
      let stack = memory.bytes(from: thread.stackPointer)
    else { return nil }
    // `exit` has a frame of two words, and its last instruction is a call.
    let isInExit = { stack.word(at: $0) > exit.lowerBound && stack.word(at: $0) <= exit.upperBound }
    // The function that calls `main` is private, and lies just before the public one.
    let startup = start.lowerBound.offset(by: -512)..<start.upperBound
    let returned = stride(from: 0, to: 1024, by: 8).contains {
      isInExit($0) && startup.contains(stack.word(at: $0 + 16))
    }
    return returned ? thread : nil
  }
}
