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

  private let state = Guarded(State())
  private let hasJobs = DispatchSemaphore(value: 0)

  var isCurrent: Bool { state.withLock { $0.thread == Self.currentThread } }

  private static var currentThread: UInt {
    withUnsafeBytes(of: pthread_self()) { $0.load(as: UInt.self) }
  }

  func start(stackSize: Int) throws(SystemError) {
    let smallestStack = 128 << 10
    try NativeThread(stackSize: max(stackSize, smallestStack)) { self.work() }.detach()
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
