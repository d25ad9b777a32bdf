import CMortalShim
import MortalImage
import MortalSystem

/// What a traced thread has just done. After any event but `ended`, it waits for the tracer.
enum TraceEvent {
  case ended(Ending)
  /// It made a thread or a process.
  case spawned(pid_t, sharesMemory: Bool)
  case executed
  /// It is about to end, with its memory still in place.
  case exiting(Ending)
  /// Job control stopped it.
  case suspended
  /// It is new, or job control let it go on.
  case awoke
  case receiving(signal: Int32)

  /// Returns the next event of any traced thread, or `nil` if there is none yet.
  static func poll() -> (thread: pid_t, event: TraceEvent)? {
    var status: Int32 = 0
    let thread = mortal_poll_threads(&status)
    return thread > 0 ? (thread, TraceEvent(thread: thread, waitStatus: status)) : nil
  }

  private init(thread: pid_t, waitStatus status: Int32) {
    // These are `WIFSTOPPED` and `WSTOPSIG`. The event lies in the bits above them.
    guard status & 0xff == 0x7f else {
      self = .ended(Ending(waitStatus: status))
      return
    }
    let signal = status >> 8 & 0xff
    var message: Int32 { Int32(truncatingIfNeeded: mortal_event_message(thread)) }
    switch Code(rawValue: status >> 16) {
    case .fork: self = .spawned(message, sharesMemory: false)
    case .vfork, .clone: self = .spawned(message, sharesMemory: true)
    case .exec: self = .executed
    case .exit: self = .exiting(Ending(waitStatus: message))
    case .stop: self = signal == SIGTRAP ? .awoke : .suspended
    case nil: self = .receiving(signal: signal)
    }
  }

  /// The values of `PTRACE_EVENT_FORK` and its kin.
  private enum Code: Int32 {
    case fork = 1
    case vfork = 2
    case clone = 3
    case exec = 4
    case exit = 6
    case stop = 128
  }
}
