import CMortalShim
import MortalImage
import MortalSystem

extension FrozenProcess {
  /// Stops a running process for just as long as it takes to copy it.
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

    let ready = ReadyPages(forCopyOf: thread)
    // Freeing what is left of them takes time too.
    defer { withExtendedLifetime(ready) {} }
    let start = ContinuousClock.now
    var pause = ProcessPause()
    try pause.stop(id)
    var copy: FrozenProcess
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
    let duration = start.duration(to: .now)
    // A server can have many thousands of descriptors, so it does not wait for their count.
    copy.usage?.descriptors = proc.descriptorsByKind
    return (copy, duration)
  }
}
