import CMortalShim
import MortalSystem

/// The process that mortal itself runs in.
package enum CurrentProcess {
  /// From now on, running out of memory prints `message` and exits with `status`.
  package static func reportExhaustion(with message: String, status: Int32) {
    mortal_report_exhaustion(message, status)
  }

  /// Starts again in a child process, so that someone is left to report it if the kernel kills
  /// that.
  package static func continueInChild() { mortal_continue_in_child(CommandLine.unsafeArgv) }
}
