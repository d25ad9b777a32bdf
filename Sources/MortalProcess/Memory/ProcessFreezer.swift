import CMortalShim
import MortalSystem

/// Turns a stopped process into a ``FrozenProcess``. It only ever reads.
enum ProcessFreezer {
  /// Whether a thread's process was written in Swift, or has loaded Swift's runtime.
  static func isSwiftProgram(_ thread: pid_t) -> Bool {
    if ELFFile(path: ProcFS(thread: thread).path("exe"))?.isSwift == true { return true }
    let mappings = (try? Mapping.all(of: thread)) ?? []
    return mappings.contains { $0.isExecutable && $0.name.hasSuffix("/libswiftCore.so") }
  }

  /// Copies a process that is held at its exit. Returns `nil` if it is not a Swift program.
  static func freeze(_ process: TracedProcess) -> Result<FrozenProcess, CaptureError>? {
    guard let thread = process.heldThreads.first, let ending = process.ending else {
      return process.isKnownSwift ? .failure(.vanished) : nil
    }
    guard process.isKnownSwift || isSwiftProgram(thread) else { return nil }
    return Result { () throws(CaptureError) in
      try freeze(
        thread, threads: process.finalThreads, ending: ending, isFork: process.isFork,
        budget: .findingLeaks)
    }
  }

  /// Copies the process that a thread belongs to. Images that are `opened` are not opened again.
  static func freeze(
    _ thread: pid_t, threads: [ThreadState], ending: Ending?, isFork: Bool,
    budget: MemoryBudget, opened: [LoadedImage] = []
  ) throws(CaptureError) -> FrozenProcess {
    let mappings = try reading { () throws(SystemError) in try Mapping.all(of: thread) }
    let images = LoadedImage.all(in: mappings, of: thread, opened: opened)
    if images.first?.file?.isStatic == true { throw .staticExecutable }

    // Code and constants are the same on disk, where they need no copying.
    let onDisk = images.flatMap(\.constantRegions)
    let onDiskRanges = onDisk.map(\.range).merged()
    let toCopy = mappings.filter { mapping in
      guard mapping.isReadable else { return false }
      if mapping.isAnonymous || mapping.isWritable && !mapping.isShared { return true }
      return images.contains { $0.range.overlaps(mapping.range) }
        && !onDiskRanges.contains { $0.overlaps(mapping.range) }
    }
    let plan = CopyPlan(of: toCopy, threads: threads, readingThrough: thread)
    let copier = MemoryCopier(thread: thread)
    try budget.checkCopy(plan) { copier.guessBlockCount(in: plan) }
    let copy = try reading { () throws(SystemError) in try copier.copy(plan) }
    let buffers = images.compactMap(\.file?.buffer) + [copy.buffer]
    return FrozenProcess(
      processID: ProcFS(thread: thread).status["Tgid"].flatMap { pid_t($0) } ?? thread,
      memory: FrozenMemory(regions: copy.regions + onDisk, buffers: buffers), images: images,
      threads: threads, ending: ending, isFork: isFork, mappings: mappings, touched: plan.touched,
      unreadable: copy.unreadable)
  }

  private static func reading<Value>(_ body: () throws(SystemError) -> Value) throws(CaptureError)
    -> Value
  {
    do {
      return try body()
    } catch {
      throw error.code == ESRCH ? .vanished : .unreadable(error)
    }
  }
}
