import Dispatch
import MortalSystem

/// A thread and the jobs that wait for it. The thread keeps the queue until it is closed.
final class JobQueue: Sendable {
  private typealias Job = @Sendable () -> Void

  private struct State {
    /// `nil` tells the thread to end.
    var jobs: [Job?] = []
    var thread: UInt?
  }

  private let state = Lock(State())
  private let hasJobs = DispatchSemaphore(value: 0)

  var isCurrent: Bool { state.withLock { $0.thread == Self.currentThread } }

  private static var currentThread: UInt {
    withUnsafeBytes(of: pthread_self()) { $0.load(as: UInt.self) }
  }

  /// Returns 0, or the code of the system's error.
  func start(stackSize: Int) -> Int32 {
    var attributes = pthread_attr_t()
    pthread_attr_init(&attributes)
    defer { pthread_attr_destroy(&attributes) }
    pthread_attr_setdetachstate(&attributes, Int32(PTHREAD_CREATE_DETACHED))
    var code = pthread_attr_setstacksize(&attributes, max(stackSize, 128 << 10))
    guard code == 0 else { return code }

    #if canImport(Glibc)
      var thread = pthread_t()
    #else
      var thread: pthread_t?
    #endif
    let queue = Unmanaged.passRetained(self)
    code = pthread_create(
      &thread, &attributes,
      { context in
        UnsafeRawPointer(context as UnsafeMutableRawPointer?).map(Unmanaged<JobQueue>.fromOpaque)?
          .takeRetainedValue().work()
        return nil
      }, queue.toOpaque())
    if code != 0 { queue.release() }
    return code
  }

  func add(_ job: @escaping @Sendable () -> Void) { append(job) }

  func close() { append(nil) }

  private func append(_ job: Job?) {
    let wasEmpty = state.withLock {
      $0.jobs.append(job)
      return $0.jobs.count == 1
    }
    if wasEmpty { hasJobs.signal() }
  }

  private func work() {
    state.withLock { $0.thread = Self.currentThread }
    while true {
      hasJobs.wait()
      var jobs = state.withLock { state in
        defer { state.jobs = [] }
        return state.jobs
      }
      jobs.reverse()
      while let next = jobs.popLast() {
        guard let job = next else { return }
        job()
      }
    }
  }
}
