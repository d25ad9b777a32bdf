import CMortalShim
import MortalImage
import MortalSystem

/// Holds every thread of a running process still.
///
/// The threads are traced with no option, so the kernel lets them run on if this process dies.
struct ProcessPause: ~Copyable {
  /// A thread in an uninterruptible system call stops only when that returns.
  private static let patience = Duration.seconds(2)
  /// A thread that waits for a processor stops as soon as it gets one.
  private static let patienceWithBusyMachine = Duration.seconds(30)

  private(set) var threads: [ThreadState] = []

  /// Each stopped thread, and the signal that it was about to receive.
  private var stopped: [(thread: pid_t, signal: Int32)] = []

  /// Ctrl-Z would otherwise suspend the process along with us.
  init() { mortal_hold_suspension(true) }

  deinit {
    for (thread, signal) in stopped { mortal_detach(thread, signal) }
    mortal_hold_suspension(false)
  }

  mutating func stop(_ process: pid_t) throws(CaptureError) {
    var known = Set<pid_t>()
    // A thread may start another until it has stopped itself.
    while case let new = ProcFS(thread: process).threads.filter({ known.insert($0).inserted }),
      !new.isEmpty
    {
      var seized: [pid_t] = []
      var refusal: CaptureError?
      for thread in new where refusal == nil {
        if mortal_interrupt(thread) == 0 {
          seized.append(thread)
        } else if errno != ESRCH, !ProcFS(thread: thread).hasEnded {
          refusal = .notPermitted(TracePermission.explanation(for: thread))
        }
      }
      let start = ContinuousClock.now
      for thread in seized where !awaitStop(of: thread, since: start) {
        refusal = refusal ?? .wouldNotStop
      }
      if let refusal { throw refusal }
    }
    guard !threads.isEmpty else { throw .exited }
  }

  /// Stops just one thread, which is enough to ask the agent for something other than a copy.
  mutating func stop(thread: pid_t) {
    if mortal_interrupt(thread) == 0 { _ = awaitStop(of: thread, since: .now) }
  }

  /// Has one of the stopped threads call the agent, and returns it with the answer.
  mutating func ask<Answer>(
    _ agent: RemoteAgent, _ request: (pid_t, mortal_agent, UnsafeMutablePointer<Int32>?) -> Answer
  ) -> (thread: pid_t, answer: Answer)? {
    // A thread that waits in a system call is in the middle of nothing.
    var candidates = threads.filter { !$0.isBusy }
    // On arm64, a system call would cost a busy thread the upper parts of its vector registers.
    #if !arch(arm64)
      candidates += threads
    #endif
    let signalled = Set(stopped.filter { $0.signal != 0 }.map(\.thread))
    guard !threads.contains(where: agent.hasBorrowed),
      let thread = candidates.first(where: { !signalled.contains($0.id) })?.id,
      let position = stopped.firstIndex(where: { $0.thread == thread })
    else { return nil }
    return (thread, request(thread, agent.addresses, &stopped[position].signal))
  }

  /// Returns whether the thread has stopped or ended.
  private mutating func awaitStop(of thread: pid_t, since start: ContinuousClock.Instant) -> Bool {
    var signal: Int32 = 0
    for attempt in 0... {
      let state = mortal_peek_stop(thread, &signal)
      if state > 0 { break }
      if state < 0 || attempt % 100 == 99 && ProcFS(thread: thread).hasEnded { return true }
      let waited = start.duration(to: .now)
      if waited > Self.patienceWithBusyMachine { return false }
      if waited > Self.patience, ProcFS(thread: thread).isInUninterruptibleCall { return false }
      usleep(20)
    }
    stopped.append((thread, signal))
    mortal_restart_interrupted_call(thread)
    if let state = ThreadState(stopped: thread) { threads.append(state) }
    return true
  }
}
