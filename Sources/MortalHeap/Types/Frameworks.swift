/// What Mortal knows about the ways in which Dispatch and Foundation keep objects alive.
enum Frameworks {
  /// Dispatch's own name for each kind of source, and what a report calls one.
  static let dispatchSources = [
    "timer (after)": "asyncAfter", "timer": "a dispatch source (timer)",
    "timer (with-clock)": "a dispatch source (timer)",
    "timer (interval)": "a dispatch source (timer)",
    "read": "a dispatch source (read)", "write": "a dispatch source (write)",
    "signal": "a dispatch source (signal)",
  ]
  static let sleepTimer = "the timer of a Task.sleep"
  static let dispatchLibrary = "libdispatch.so"

  static let runningTask = "a running task"
  /// The box in which a `CheckedContinuation` keeps its task.
  static let checkedContinuation = "CheckedContinuationCanary"

  static let timer = "Timer"
  static let oneShotTimer = "a timer"

  static let notificationCenter = "NotificationCenter"
}
