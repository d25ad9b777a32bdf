import CMortalShim
import MortalSystem

/// Makes a signal sent to mortal act as if it had been sent to the command, exactly once.
///
/// A terminal signals the whole process group, so the command already has what comes from there.
/// `kill` may have named mortal alone or the group, and does not say which. Such a signal is held
/// briefly, and passed on unless the tracer sees the command receive it too. A command that takes
/// its signals with `sigwait` or `signalfd` is never seen to, so a witness in the group is asked.
struct SignalRelay {
  private typealias Instant = ContinuousClock.Instant

  private static let holdTime = Duration.milliseconds(100)

  /// Whether someone has asked the run to end.
  private(set) var wasInterrupted = false

  private let command: pid_t
  private var held: [Int32: Instant] = [:]
  private var deliveries: [Int32: Instant] = [:]
  private var relayed: Set<Int32> = []
  private var wasAskedToSuspend = false
  private var commandIsSuspended = false

  init(command: pid_t) { self.command = command }

  /// Sleeps until a thread has news, a signal arrives, or `limit` has passed.
  mutating func wait(atMost limit: Duration?, commandIsRunning: Bool) {
    let untilRelay = held.values.min().map { max(.zero, $0 + Self.holdTime - .now) }
    let time = [limit, untilRelay].compactMap { $0 }.min()
    var isFromTerminal = false
    let signal = mortal_await_signal(time?.wholeMilliseconds ?? -1, &isFromTerminal)
    if signal > 0, signal != SIGCHLD { receive(signal, isFromTerminal: isFromTerminal) }

    for (signal, arrival) in held where arrival + Self.holdTime <= .now {
      held[signal] = nil
      askWitness(about: signal)
      let commandHasIt = deliveries[signal].map { $0 > arrival - Self.holdTime } ?? false
      if commandIsRunning, !commandHasIt {
        relayed.insert(signal)
        kill(command, signal)
      }
    }
    suspendWithCommand()
  }

  mutating func commandReceived(_ signal: Int32) {
    if relayed.remove(signal) == nil { deliveries[signal] = .now }
  }

  mutating func commandChanged(isSuspended: Bool) { commandIsSuspended = isSuspended }

  /// Stops mortal too once Ctrl-Z has stopped the command, since the shell watches only mortal.
  mutating func suspendWithCommand() {
    guard wasAskedToSuspend, commandIsSuspended else { return }
    wasAskedToSuspend = false
    kill(getpid(), SIGSTOP)
  }

  private mutating func receive(_ signal: Int32, isFromTerminal: Bool) {
    if [SIGINT, SIGTERM, SIGHUP, SIGQUIT].contains(signal) { wasInterrupted = true }
    if [SIGTSTP, SIGTTIN, SIGTTOU].contains(signal) { wasAskedToSuspend = true }
    // A terminal that hangs up tells only its session's leader.
    let reachedOnlyUs = signal == SIGHUP && getsid(0) == getpid()
    if !isFromTerminal || reachedOnlyUs { held[signal] = held[signal] ?? .now }
    askWitness(about: signal)
  }

  private mutating func askWitness(about signal: Int32) {
    if mortal_witness_received(signal), getpgid(command) == getpgrp() { deliveries[signal] = .now }
  }
}
