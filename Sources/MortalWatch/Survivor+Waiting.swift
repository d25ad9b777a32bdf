import Dispatch

extension Survivor {
  /// Gives some objects their time to die, and explains those that do not.
  package static func among(
    _ objects: [TrackedObject], isolation: isolated (any Actor)? = #isolation
  ) async -> [Survivor] {
    var grace = Grace(for: objects, awaitsBacklog: true)
    Lookout.waitingChecks.add(1, ordering: .relaxed)
    while let pause = grace.nextPause() { await pause.suspendTask() }
    Lookout.waitingChecks.subtract(1, ordering: .relaxed)
    return await withUnsafeContinuation { continuation in
      explain(grace.alive) { continuation.resume(returning: $0) }
    }
  }

  /// The same for a thread that cannot suspend, which spends each pause in `pass`.
  package static func among(
    _ objects: [TrackedObject], awaitsBacklog: Bool, pausingWith pass: (Duration) -> Void
  ) -> [Survivor] {
    var grace = Grace(for: objects, awaitsBacklog: awaitsBacklog)
    Lookout.waitingChecks.add(1, ordering: .relaxed)
    var hadBacklog = true
    while let pause = grace.nextPause() {
      pass(pause)
      hadBacklog = grace.hasBacklog
    }
    Lookout.waitingChecks.subtract(1, ordering: .relaxed)
    let (result, isDone) = (Guarded<[Survivor]>([]), DispatchSemaphore(value: 0))
    explain(grace.alive, hasBacklog: hadBacklog && !awaitsBacklog) { survivors in
      result.withLock { $0 = survivors }
      isDone.signal()
    }
    isDone.wait()
    return result.withLock { $0 }
  }
}
