internal import CoreFoundation
import Foundation

/// Carries work to one thread's run loop, in order.
///
/// Objects that are not `Sendable` may be touched only on their own thread, and that includes
/// releasing them. Sharing the queue is safe: its lock guards `work` and `isClosed`, and only its own
/// thread uses the rest.
final class RunLoopQueue: @unchecked Sendable {
  /// The thread's reference to its queue, which is released when the thread ends.
  private final class Anchor {
    let queue = RunLoopQueue()

    deinit { queue.close() }
  }

  private static let anchors = ThreadLocal<Anchor>()

  private let thread = pthread_self()
  private let runLoop: CFRunLoop = CFRunLoopGetCurrent()
  private let source: CFRunLoopSource = makeSource()
  private var work: [@Sendable () -> Void] = []
  private var isClosed = false
  /// The work that the thread has taken, with the next item last.
  private var batch: [@Sendable () -> Void] = []
  private var clientCount = 0

  /// The queue of the calling thread, whose run loop must be the one given.
  ///
  /// The caller has shown that it may touch its objects only on its own thread. Calling them on any
  /// other would be a data race that the compiler cannot see.
  static func of(_ runLoop: RunLoop) -> RunLoopQueue {
    require(
      runLoop === RunLoop.current,
      "the run loop must be the calling thread's own, so make this call on that run loop's thread")
    return anchors.value(or: Anchor.init).queue
  }

  /// Whether the caller is on this queue's thread. A later thread may get the same identifier.
  var isCurrent: Bool { pthread_equal(thread, pthread_self()) != 0 && !lock { isClosed } }

  private var lock: Lock { Lock(for: self) }

  /// Runs `body` on the thread: now if the caller is on it, and otherwise from its run loop.
  /// - Returns: `false` if the thread has ended, so that `body` will never run.
  @discardableResult
  func perform(_ body: @escaping @Sendable () -> Void) -> Bool {
    guard isCurrent else { return enqueue(body) }
    body()
    return true
  }

  /// Runs `body` from the run loop, and never within this call.
  /// - Returns: `false` if the thread has ended, so that `body` will never run.
  @discardableResult
  func enqueue(_ body: @escaping @Sendable () -> Void) -> Bool {
    let isOpen = lock {
      if !isClosed { work.append(body) }
      return !isClosed
    }
    guard isOpen else { return false }
    CFRunLoopSourceSignal(source)
    CFRunLoopWakeUp(runLoop)
    return true
  }

  /// Keeps the run loop from returning for want of anything to wait for, as a `Timer` does.
  func addClient() {
    clientCount += 1
    if clientCount == 1 { CFRunLoopAddSource(runLoop, source, Self.commonModes) }
  }

  func removeClient() {
    clientCount -= 1
    guard clientCount == 0, isCurrent else { return }
    CFRunLoopRemoveSource(runLoop, source, Self.commonModes)
    // With no source, the run loop would leave the rest of the work where it is.
    drain()
  }

  /// An item may run the run loop again, so the batch is kept where that inner call finds it.
  private func drain() {
    lock {
      batch.insert(contentsOf: work.reversed(), at: 0)
      work = []
    }
    while let body = batch.popLast() { body() }
  }

  private func close() {
    lock { isClosed = true }
    drain()
  }

  private static func makeSource() -> CFRunLoopSource {
    var context = CFRunLoopSourceContext()
    context.perform = { _ in RunLoopQueue.anchors.value(or: Anchor.init).queue.drain() }
    return CFRunLoopSourceCreate(nil, 0, &context)
  }

  #if canImport(Darwin)
    private static var commonModes: CFRunLoopMode { .commonModes }
  #else
    private static var commonModes: CFRunLoopMode { kCFRunLoopCommonModes }
  #endif
}
