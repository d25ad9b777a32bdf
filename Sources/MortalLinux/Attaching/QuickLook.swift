import CMortalShim
import MortalImage
import MortalSystem

/// Reads a fork that the agent makes, so that the process pauses only for the fork.
enum QuickLook {
  /// Returns `nil` if there is no agent or it gives no whole copy, as when the process may not
  /// fork.
  static func take(
    of process: pid_t, through member: pid_t, images: [OpenImage], budget: MemoryBudget
  ) throws(CaptureError) -> (copy: FrozenProcess, pause: Duration)? {
    guard let agent = RemoteAgent(in: images.map(\.loaded), of: member) else { return nil }
    let start = ContinuousClock.now
    var pause = ProcessPause()
    try pause.stop(process)
    let threads = pause.threads
    let proc = ProcFS(thread: threads[0].id)
    let status = proc.status
    guard agent.isStill(in: threads[0].id),
      let (thread, localID) = pause.ask(agent, mortal_ask_for_copy)
    else { return nil }
    _ = consume pause
    let duration = start.duration(to: .now)

    guard localID > 0,
      let fork = ForkedCopy(.init(parentThread: thread, localID: localID), agent: agent),
      // A fork lacks the memory that the program has marked with `MADV_DONTFORK`.
      ProcFS(thread: fork.id).status["VmData"] == status["VmData"]
    else { return nil }
    let source = ProcessFreezer.Fork(copy: fork, original: threads[0].id, statusOfOriginal: status)
    do {
      let copy = try ProcessFreezer.freeze(
        fork.id, threads: threads, ending: nil, isFork: false, budget: budget, opened: images,
        standingInFor: source)
      return (copy, duration)
    } catch {
      throw error == .vanished ? .copyWasKilled : error
    }
  }
}
