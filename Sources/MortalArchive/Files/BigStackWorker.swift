import MortalSystem

/// A serial thread with a stack of a chosen size, for recursive code that cannot be changed.
///
///     let worker = try BigStackWorker(stackSize: 64 << 20)
///     let league = try await worker.run { try unarchiveRecursively(data) }
///
/// An actor runs on it by returning ``asUnownedSerialExecutor()`` as its `unownedExecutor`, and
/// keeping the worker; on Apple's platforms that needs macOS 14 or iOS 17. The thread ends once the
/// worker is released and its jobs are done.
public final class BigStackWorker: Sendable {
  private let queue = JobQueue()

  /// Starts the thread. Only the part of the stack that is used takes memory.
  ///
  /// - Parameter stackSize: In bytes. It is rounded up to a multiple of 64 KiB.
  /// - Throws: An ``ArchiveError`` if the system refuses a thread with such a stack.
  public init(stackSize: Int = 64 << 20) throws(ArchiveError) {
    guard (1...Int.max / 2).contains(stackSize) else {
      throw ArchiveError(.unsupported, "a stack cannot have \(stackSize) bytes")
    }
    let unit = 64 << 10
    do {
      try queue.start(stackSize: (stackSize + unit - 1) / unit * unit)
    } catch {
      throw ArchiveError(
        .tooLarge, "cannot start a thread with a stack of \(stackSize) bytes: \(error)")
    }
  }

  deinit { queue.close() }

  /// Runs `job` after the jobs before it. Cancelling the caller's task does not stop it.
  public nonisolated(nonsending) func run<Result>(
    _ job: sending @escaping () throws -> sending Result
  ) async throws -> sending Result {
    let job = Handover(job)
    return try await submit { Handover(try job.value()) }.value.value
  }

  /// Takes its place in the queue before returning.
  func submit<Result: Sendable>(_ job: @escaping @Sendable () throws -> Result) -> Task<
    Result, any Error
  > {
    let (results, continuation) = AsyncStream.makeStream(of: Swift.Result<Result, any Error>.self)
    queue.add { continuation.yield(Swift.Result(catching: job)) }
    // Nobody else has the inner task, so that cancelling the outer one cannot end the stream.
    let waiter = Task.detached { await results.first { _ in true } }
    return Task.detached { try await waiter.value.unsafelyUnwrapped.get() }
  }
}

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
extension BigStackWorker: SerialExecutor {
  public func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    queue.add { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
  }

  public func asUnownedSerialExecutor() -> UnownedSerialExecutor {
    UnownedSerialExecutor(ordinary: self)
  }

  public func checkIsolated() { precondition(queue.isCurrent, "not on the worker's thread") }
}

/// Carries a value to another thread. Safe because the sender never touches the value again.
struct Handover<Value>: @unchecked Sendable {
  nonisolated(unsafe) let value: Value

  init(_ value: Value) { self.value = value }
}
