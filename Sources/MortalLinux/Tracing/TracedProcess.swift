import MortalImage
import MortalSystem

/// What the tracer knows about one process.
final class TracedProcess {
  let id: pid_t
  let parentRole: ProgramRole

  var executable: String
  var arguments: [String] = []
  var role: ProgramRole
  /// Whether its memory is worth reading when it ends.
  var isWatched: Bool
  /// Whether its executable was written in Swift. One that only loads Swift is noticed at its end.
  var isKnownSwift = false
  /// Whether it is a fork that has not executed a program of its own.
  var isFork = true
  /// The memory that a fork of a Swift program began with.
  var inherited: FrozenProcess?
  private var isBorn = false

  /// Threads that have not begun to exit.
  var runningThreads: Set<pid_t> = []
  /// Threads that we keep stopped at their exit, which keeps the process's memory in place.
  var heldThreads: [pid_t] = []
  /// The registers of the threads that were cut short by the end of the process.
  var finalThreads: [ThreadState] = []
  var ending: Ending?

  init(id: pid_t, parent: TracedProcess?) {
    self.id = id
    parentRole = parent?.role ?? .user
    executable = parent?.executable ?? ""
    role = parentRole
    isWatched = parent?.isWatched ?? false
  }

  /// Copies a fork before its first instruction. Call this whenever a thread wakes.
  func recordBirth(of thread: pid_t) {
    guard thread == id, !isBorn else { return }
    isBorn = true
    guard isFork, isWatched, let state = ThreadState(stopped: thread), state.isNewFork,
      ProcessFreezer.isSwiftProgram(thread)
    else { return }
    inherited = try? ProcessFreezer.freeze(
      thread, threads: [state], ending: nil, isFork: true, budget: .findingLeaks)
  }

  /// Copies the process while it is held at its exit. Returns `nil` if it is not a Swift program.
  func freeze(using ready: ReadyPages?) -> Result<FrozenProcess, CaptureError>? {
    guard let thread = heldThreads.first, let ending else {
      return isKnownSwift ? .failure(.vanished) : nil
    }
    guard isKnownSwift || ProcessFreezer.isSwiftProgram(thread) else { return nil }
    return Result { () throws(CaptureError) in
      try ProcessFreezer.freeze(
        thread, threads: finalThreads, ending: ending, isFork: isFork, budget: .findingLeaks,
        ready: ready)
    }
  }

  /// Records a thread that is about to exit, and returns whether it must be held.
  func threadIsExiting(_ thread: pid_t, ending: Ending) -> Bool {
    runningThreads.remove(thread)
    guard isWatched, let state = ThreadState(stopped: thread) else { return false }
    if !state.isEndingThread { finalThreads.append(state) }

    // A thread that another's `exec` swept away also exits with 0. Holding it would hang the exec.
    let isLast = runningThreads.isEmpty
    guard state.isEndingProcess || isLast || ending != .exited(0) && !state.isEndingThread
    else { return false }
    self.ending = self.ending ?? ending
    heldThreads.append(thread)
    return true
  }
}
