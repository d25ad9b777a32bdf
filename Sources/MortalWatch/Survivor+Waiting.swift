import Dispatch
import MortalSystem

extension Survivor {
  /// Gives some objects their time to die, and explains those that do not.
  package static func among(
    _ objects: [TrackedObject], isolation: isolated (any Actor)? = #isolation
  ) async -> [Survivor] {
    var grace = Grace(for: objects)
    HeapLooks.waitingChecks.withLock { $0 += 1 }
    while let pause = grace.nextPause() { await pause.suspendTask() }
    HeapLooks.waitingChecks.withLock { $0 -= 1 }
    return await withUnsafeContinuation { continuation in
      explain(grace.alive) { continuation.resume(returning: $0) }
    }
  }

  /// The same for a thread that cannot suspend, which spends each pause in `pass`.
  ///
  /// - Parameters:
  ///   - objects: The objects that should be freed.
  ///   - testCase: A finished test case. Objects that only it keeps are not survivors.
  ///   - blocked: Tells which queues are held up by checks at the moment.
  ///   - pass: Lets some time pass.
  ///   - remaining: After each pause, picks the objects that are still worth waiting for.
  /// - Returns: The survivors.
  package static func among(
    _ objects: [TrackedObject], without testCase: TrackedObject.ID? = nil,
    blocked: () -> Set<WorkQueue> = { [] },
    pausingWith pass: (Duration) -> Void,
    keeping remaining: ([TrackedObject]) -> [TrackedObject] = { $0 }
  ) -> [Survivor] {
    var grace = Grace(for: objects)
    HeapLooks.waitingChecks.withLock { $0 += 1 }
    while let pause = grace.nextPause(blocked: blocked()) {
      pass(pause)
      grace.alive = remaining(grace.alive)
    }
    HeapLooks.waitingChecks.withLock { $0 -= 1 }
    return now(among: grace.alive, without: testCase)
  }

  /// Explains the objects that are alive at this moment, and blocks the thread meanwhile.
  package static func now(among objects: [TrackedObject], without testCase: TrackedObject.ID?)
    -> [Survivor]
  {
    let result = Guarded<[Survivor]>([])
    let isDone = DispatchSemaphore(value: 0)
    explain(objects, without: testCase) { survivors in
      result.withLock { $0 = survivors }
      isDone.signal()
    }
    isDone.wait()
    return result.withLock { $0 }
  }
}
