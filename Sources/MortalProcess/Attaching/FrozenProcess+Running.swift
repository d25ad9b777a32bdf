import CMortalShim

extension FrozenProcess {
  /// Stops a running process for just as long as it takes to copy it.
  package static func copy(ofRunning process: Int32, budget: MemoryBudget = .tracingPaths)
    throws(CaptureError) -> (
      copy: FrozenProcess, pause: Duration
    )
  {
    guard mortal_can_trace() else { throw .unsupportedPlatform }
    guard let id = ProcFS(thread: process).status["Tgid"].flatMap({ pid_t($0) }), id != getpid()
    else {
      throw .noSuchProcess
    }
    // The main thread may have ended before the others.
    guard let thread = ProcFS(thread: id).threads.first(where: { !ProcFS(thread: $0).hasEnded })
    else {
      throw .exited
    }
    guard let mappings = try? Mapping.all(of: thread) else {
      throw ProcFS(thread: thread).hasEnded
        ? .exited : .notPermitted(TracePermission.explanation(for: thread))
    }
    guard ProcessFreezer.isSwiftProgram(thread) else {
      if let executable = ProcFS(thread: thread).executable { throw .notSwift(executable) }
      // A process that is ending has lost its executable. The kernel's own threads never had one.
      let isKernels = ["0", "2"].contains(ProcFS(thread: thread).status["PPid"])
      throw isKernels ? .notSwift("the kernel") : .exited
    }
    let images = LoadedImage.all(in: mappings, of: thread)
    if images.first?.file?.isStatic == true { throw .staticExecutable }

    let start = ContinuousClock.now
    var pause = ProcessPause()
    try pause.stop(id)
    let copy: FrozenProcess
    do {
      copy = try ProcessFreezer.freeze(
        pause.threads[0].id, threads: pause.threads, ending: nil, isFork: false, budget: budget,
        opened: images)
    } catch {
      throw error == .vanished ? .exited : error
    }
    // A process that is killed loses its memory without any read having to fail.
    guard ThreadState(stopped: pause.threads[0].id) != nil else { throw .exited }
    _ = consume pause
    return (copy, start.duration(to: .now))
  }
}
