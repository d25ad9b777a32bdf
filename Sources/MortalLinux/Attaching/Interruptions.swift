import MortalImage
import MortalSystem

/// Lets mortal finish its work when it is told to stop, as by Ctrl-C.
///
/// The signals are blocked, and stay pending. So this must be made before any other thread is.
package struct Interruptions {
  private static let signals = [SIGINT, SIGTERM, SIGHUP]
  private static let microsecondsBetweenPolls: UInt32 = 20_000

  package init() {
    var set = sigset_t()
    sigemptyset(&set)
    for signal in Self.signals { sigaddset(&set, signal) }
    sigprocmask(SIG_BLOCK, &set, nil)
    // A parent that ignores this would make the status of a command unknowable.
    signal(SIGCHLD, SIG_DFL)
  }

  package var hasOccurred: Bool {
    var pending = sigset_t()
    sigpending(&pending)
    return Self.signals.contains { sigismember(&pending, $0) == 1 }
  }

  /// Whether a process has ended or lost its memory, whether or not its parent has heard.
  package static func hasEnded(_ process: Int32) -> Bool {
    !ProcFS(thread: process).threads.contains { ProcFS(thread: $0).executable != nil }
  }

  /// Waits until a deadline, an interruption, or the end of a process.
  package func sleep(until deadline: ContinuousClock.Instant, while process: Int32) {
    while .now < deadline, !hasOccurred, !Self.hasEnded(process) {
      usleep(Self.microsecondsBetweenPolls)
    }
  }

  /// Runs a command of the shell to its end, and passes an interruption on to it.
  ///
  /// Its output goes to standard error, and so stays out of a report.
  package func run(shellCommand command: String) throws(SystemError) -> Ending {
    let child = try Subprocess.spawn(shellCommand: command)
    var status: Int32 = 0
    var isTold = false
    while waitpid(child, &status, WNOHANG) == 0 {
      if hasOccurred, !isTold { isTold = kill(child, SIGTERM) == 0 }
      usleep(Self.microsecondsBetweenPolls)
    }
    return Ending(waitStatus: status)
  }
}
