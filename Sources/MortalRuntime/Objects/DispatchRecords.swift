import MortalImage
import MortalSystem

/// What a dispatch source waits for.
package enum DispatchSourceKind: Hashable, Sendable {
  case asyncAfter, timer, read, write, signal
  /// The timer that ends a `Task.sleep`. Only its handler tells it from the other timers.
  case sleep
  /// The same after its task was cancelled. It stays until its deadline.
  case cancelledSleep

  /// By Dispatch's own name for each, which is `dst_kind`.
  private static let byName: [String: Self] = [
    "timer (after)": .asyncAfter, "timer": .timer, "timer (with-clock)": .timer,
    "timer (interval)": .timer, "read": .read, "write": .write, "signal": .signal,
  ]

  /// Fails unless `address` holds Dispatch's description of a kind of source.
  package init?(at address: Address, in memory: FrozenMemory) {
    // Each of the kernel's filters is a small negative number.
    let filterField = address.offset(by: RuntimeLayout.Dispatch.sourceFilter)
    guard let filter = memory.load(Int8.self, at: filterField), (-32..<0).contains(filter),
      let text = memory.word(at: address), let name = memory.string(at: text, limit: 32),
      let kind = Self.byName[name]
    else { return nil }
    self = kind
  }
}

extension FrozenProcess {
  /// Whether a thread is one of Dispatch's workers, and has no work.
  ///
  /// It then sleeps on one of Dispatch's own semaphores, which unlike the user's are variables of
  /// an image. Such a semaphore starts at zero, and its value is minus the number of its waiters.
  package func isIdleWorker(_ thread: ThreadState) -> Bool {
    typealias Layout = RuntimeLayout.Dispatch
    guard let futex = thread.awaitedAddress, let image = image(containing: futex),
      let semaphore = memory.bytes(
        at: futex.offset(by: -Layout.semaphoreFutex), count: Layout.semaphoreFutex)
    else { return false }
    let value = Int(bitPattern: semaphore.word(at: Layout.semaphoreValue))
    return image.range.contains(semaphore.word(at: 0)) && (-threads.count...0).contains(value)
      && semaphore.word(at: Layout.semaphoreFirstValue) == 0
  }
}
