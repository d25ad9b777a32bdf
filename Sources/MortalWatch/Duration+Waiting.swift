import Dispatch

extension Duration {
  /// The moment that lies this far ahead, or a year at most.
  var fromNow: DispatchTime {
    .now() + min(max(self, .zero), .seconds(365 * 86_400)) / .seconds(1)
  }

  /// As in `250 ms` and `1.5 s`.
  var spelled: String {
    let milliseconds = (self / .milliseconds(1)).rounded()
    let isShort = milliseconds < 1000
    let number = isShort ? milliseconds : milliseconds / 1000
    return "\(Int(exactly: number)?.description ?? number.description) \(isShort ? "ms" : "s")"
  }

  package func blockThread() { _ = DispatchSemaphore(value: 0).wait(timeout: fromNow) }

  /// Unlike `Task.sleep`, this goes on when the task is cancelled.
  func suspendTask() async {
    await withUnsafeContinuation { continuation in
      DispatchQueue.global().asyncAfter(deadline: fromNow) { continuation.resume() }
    }
  }
}
