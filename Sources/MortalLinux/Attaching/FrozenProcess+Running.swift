import CMortalShim
import MortalImage
import MortalSystem

extension FrozenProcess {
  /// Stops a running process for just as long as it takes to copy it, or for its agent to fork it.
  package static func copy(ofRunning process: Int32, budget: MemoryBudget = .tracingPaths)
    throws(CaptureError) -> (
      copy: FrozenProcess, pause: Duration
    )
  {
    guard mortal_can_trace() else { throw .unsupportedPlatform }
    guard let id = ProcFS(thread: process).process, id != getpid()
    else {
      throw .noSuchProcess
    }
    // The main thread may have ended before the others.
    guard let thread = ProcFS(thread: id).threads.first(where: { !ProcFS(thread: $0).hasEnded })
    else {
      throw .exited
    }
    let proc = ProcFS(thread: thread)
    guard let mappings = try? proc.mappings() else {
      throw proc.hasEnded ? .exited : .notPermitted(TracePermission.explanation(for: thread))
    }
    guard ProcessFreezer.isSwiftProgram(thread) else {
      if let executable = proc.executable { throw .notSwift(executable) }
      // A process that is ending has lost its executable. The kernel's own threads never had one,
      // and their parent is process 2, or nobody.
      let isKernels = ["0", "2"].contains(proc.status["PPid"])
      throw isKernels ? .notSwift("the kernel") : .exited
    }
    // The binaries are opened before the pause, to keep that short.
    let images = OpenImage.all(in: mappings, of: thread)
    if images.first?.file?.isStatic == true { throw .staticExecutable }

    var look =
      if let quick = try QuickLook.take(of: id, through: thread, images: images, budget: budget) {
        quick
      } else {
        try copyInPause(id, through: thread, images: images, budget: budget)
      }
    // A server can have many thousands of descriptors, so it does not wait for their count.
    look.copy.usage?.descriptors = proc.descriptorsByKind
    return look
  }

  private static func copyInPause(
    _ id: pid_t, through thread: pid_t, images: [OpenImage], budget: MemoryBudget
  ) throws(CaptureError) -> (copy: FrozenProcess, pause: Duration) {
    let ready = ReadyPages(forCopyOf: thread)
    // Freeing what is left of them takes time too.
    defer { withExtendedLifetime(ready) {} }
    let start = ContinuousClock.now
    var pause = ProcessPause()
    try pause.stop(id)
    let copy: FrozenProcess
    do {
      copy = try ProcessFreezer.freeze(
        pause.threads[0].id, threads: pause.threads, ending: nil, isFork: false, budget: budget,
        opened: images, ready: ready)
    } catch {
      throw error == .vanished ? .exited : error
    }
    // A process that is killed loses its memory without any read having to fail.
    guard ThreadState(stopped: pause.threads[0].id) != nil else { throw .exited }
    _ = consume pause
    return (copy, start.duration(to: .now))
  }
}
