import MortalImage
import MortalSystem

/// Turns a stopped process into a ``FrozenProcess``. It only ever reads.
enum ProcessFreezer {
  /// A fork that is read in the place of the process that made it.
  struct Fork {
    /// The fork lasts as long as this does.
    let copy: AnyObject
    /// A thread of that process, and what `/proc` said about it at the time.
    let original: pid_t
    let statusOfOriginal: [String: String]
  }

  /// Whether a thread's process was written in Swift, or has loaded Swift's runtime.
  static func isSwiftProgram(_ thread: pid_t) -> Bool {
    if ELFFile(path: ProcFS(thread: thread).path("exe"))?.isSwift == true { return true }
    let mappings = (try? ProcFS(thread: thread).mappings()) ?? []
    return mappings.contains {
      $0.isExecutable && $0.name.hasSuffix("/" + LibraryName.swiftRuntime)
    }
  }

  /// Copies the process that a thread belongs to. Images that are `opened` are not opened again.
  static func freeze(
    _ thread: pid_t, threads: [ThreadState], ending: Ending?, isFork: Bool,
    budget: MemoryBudget, opened: [OpenImage] = [], ready: ReadyPages? = nil,
    standingInFor fork: Fork? = nil
  ) throws(CaptureError) -> FrozenProcess {
    let proc = ProcFS(thread: thread)
    let mappings = try reading(proc.mappings)
    let images = OpenImage.all(in: mappings, of: thread, opened: opened)
    if images.first?.file?.isStatic == true { throw .staticExecutable }

    // Code and constants are the same on disk, where they need no copying.
    let onDisk = images.flatMap(\.constantRegions)
    let onDiskRanges = onDisk.map(\.range).merged()
    let toCopy = mappings.filter { mapping in
      // The kernel's clock refuses to be read, and may lie between the segments of an image.
      guard mapping.isReadable, !mapping.name.hasPrefix("[vvar") else { return false }
      if mapping.isAnonymous || mapping.isWritable && !mapping.isShared { return true }
      return images.contains { $0.range.overlaps(mapping.range) }
        && !onDiskRanges.contains { $0.overlaps(mapping.range) }
    }
    let plan = CopyPlan(
      of: toCopy, threads: threads, readingThrough: thread, original: fork?.original)
    // A fork stays as it is, so its large heaps need no copy.
    let paged = fork.flatMap { PagedMemory(plan, of: thread, keptBy: $0.copy) }
    let rest = plan.without(paged?.regions.map(\.range) ?? [])
    let copier = MemoryCopier(thread: thread)
    try budget.checkCopy(rest) { copier.guessBlockCount(in: plan) }
    let copy = try reading { () throws(SystemError) in try copier.copy(rest, using: ready) }

    let buffers: [AnyObject?] = images.map(\.file?.buffer) + [copy.buffer, paged]
    let memory = FrozenMemory(
      regions: copy.regions + onDisk + (paged?.regions ?? []), owners: buffers.compactMap(\.self),
      isStillReadable: paged == nil ? nil : PagedMemory.isStillReadable)
    // Copying brings pages of files into memory. Measured any sooner, they would seem to be growth.
    let status = fork?.statusOfOriginal ?? proc.status
    var process = FrozenProcess(
      processID: status["Tgid"].flatMap { pid_t($0) } ?? thread, architecture: .current,
      memory: memory,
      images: images.map(\.loaded), threads: threads, ending: ending, isFork: isFork,
      mappings: mappings, touched: plan.touched, unreadable: copy.unreadable)
    process.usage = ProcessUsage(
      of: thread, status: status, mappings: mappings, plan: plan, without: process.agentRange)
    return process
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
