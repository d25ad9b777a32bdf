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
  /// Where the record of a source begins in its block. One that watches a descriptor has links first.
  static let dispatchRecordOffsets = [0, 24]
  /// The size of the block that holds one piece of work, such as a source's handler.
  static let dispatchWorkSize = 72
  /// A worker that sleeps on one of this library's own semaphores has no work.
  static let dispatchLibrary = "libdispatch.so"

  static let runningTask = "a running task"
  /// The box in which a `CheckedContinuation` keeps its task.
  static let checkedContinuation = "CheckedContinuationCanary"

  static let timer = "Timer"
  static let oneShotTimer = "a timer"
  static let timerIntervalDistance = 48

  static let notificationCenter = "NotificationCenter"
  static let observersByName = "Dictionary<Optional<String>,"
}
