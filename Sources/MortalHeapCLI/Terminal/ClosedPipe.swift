import MortalSystem

/// What happens when the reader of mortal's output has had enough, as `head` does.
enum ClosedPipe {
  /// Lets `SIGPIPE` end mortal without a word, even if its parent ignores or blocks that signal.
  ///
  /// A command that mortal starts must inherit the parent's choice, so call this after starting it.
  static func endsQuietly() {
    signal(SIGPIPE, SIG_DFL)
    var signals = sigset_t()
    sigemptyset(&signals)
    sigaddset(&signals, SIGPIPE)
    pthread_sigmask(SIG_UNBLOCK, &signals, nil)
  }
}
