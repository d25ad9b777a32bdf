import MortalSystem

extension FrozenProcess {
  /// The memory in which a pointer keeps its target in use: globals, live stack frames,
  /// thread-local variables, and anything mapped by hand. It includes the allocator's heaps.
  package var rootRanges: [Range<Address>] {
    let writable = mappings.filter { $0.isWritable || $0.isAnonymous }.map(\.range).merged()
    return touchedParts(of: writable).subtracting(deadStack.merged())
  }

  /// The threads whose registers matter, each with its stack. The main thread is number 1.
  package var rootThreads: [(number: Int, state: ThreadState, stack: Range<Address>?)] {
    let returned = threadThatReturnedFromMain?.stackPointer
    let others = threads.filter { $0.id != processID }.sorted { $0.id < $1.id }
    let numbered = threads.filter { $0.id == processID }.map { (1, $0) } + zip(2..., others)
    return numbered.filter { $1.stackPointer != returned }.map { number, thread in
      (
        number, thread,
        (stack(containing: thread.stackPointer) ?? overflowedStack(of: thread))?.range
      )
    }
  }

  /// Whether `main` returned, so that the locals of its frames were released in the usual way.
  package var mainReturned: Bool { threadThatReturnedFromMain != nil }

  /// The stacks of all threads, in use or not.
  package var stackRanges: [Range<Address>] { stacks.map(\.range) }

  /// Frames that have returned. Their stale pointers would hide leaks.
  private var deadStack: [Range<Address>] {
    let returned = threadThatReturnedFromMain?.stackPointer
    var dead = threads.compactMap { thread in
      let stack = stack(containing: thread.stackPointer)
      return thread.stackPointer == returned
        ? stack?.range : stack?.deadPart(below: thread.stackPointer, on: architecture)
    }
    guard !isFork else { return dead }
    // glibc keeps the stack of an ended thread for reuse.
    let running = Set(threads.map(\.threadPointer))
    for stack in stacks {
      guard let controlBlock = stack.controlBlock, !running.contains(controlBlock) else { continue }
      dead += stack.partsBesideRecord
    }
    return dead
  }

  /// The stack just above a thread's last frame, which did not fit in it.
  private func overflowedStack(of thread: ThreadState) -> ThreadStack? {
    let largestFrame = 64 << 10
    return stack(containing: thread.stackPointer.offset(by: largestFrame))
  }

  private func stack(containing address: Address) -> ThreadStack? {
    stacks[..<stacks.partitioningIndex(where: { $0.range.lowerBound > address })].last
      .flatMap { $0.range.contains(address) ? $0 : nil }
  }

  /// The thread in which libc called `exit` after `main` returned, if that is how it all ended.
  private var threadThatReturnedFromMain: ThreadState? {
    guard case .exited = ending, let thread = threads.first(where: \.isEndingProcess),
      let libc = images.first(where: \.isLibc),
      let exit = libc.export(named: "exit"), let start = libc.export(named: "__libc_start_main"),
      let stack = memory.bytes(from: thread.stackPointer)
    else { return nil }
    // The function that calls `main` is private, and lies just before the public one.
    let startup = start.lowerBound.offset(by: -512)..<start.upperBound
    let wasCalledByStartup = stride(from: 0, to: 1024, by: 8).contains { offset in
      // The last instruction of `exit` is a call, so its return address may lie just past its end.
      let returnAddress = stack.word(at: offset).unsigned
      guard returnAddress > exit.lowerBound, returnAddress <= exit.upperBound,
        let slot = architecture.returnSlotOfExit(thread.stackPointer.offset(by: offset), memory)
      else { return false }
      return startup.contains(memory.word(at: slot)?.unsigned ?? 0)
    }
    return wasCalledByStartup ? thread : nil
  }
}
