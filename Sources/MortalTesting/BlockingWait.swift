import Foundation
import MortalSystem
import MortalWatch
import Testing

/// How a check passes time on a thread that cannot suspend.
struct BlockingWait {
  /// Only code on the main queue finds a value for this key.
  private static let mainQueueKey = {
    let key = DispatchSpecificKey<Bool>()
    DispatchQueue.main.setSpecific(key: key, value: true)
    return key
  }()

  /// The checks that block one of the threads for tasks: how many do now, and how many have ended.
  private static let taskBlockers = Guarded((current: 0, ended: 0))

  /// How long the checks that shared a look at the heap get to end.
  private static let handOverTime = Duration.milliseconds(100)

  /// XCTest runs on the main thread, whose queue gets a turn only from its run loop.
  private let runsLoop = Test.current == nil && Thread.isMainThread

  /// Whether the caller may be what holds the main queue up. On Linux the main actor does not
  /// always run on the main thread.
  private let isOnMainQueue =
    Thread.isMainThread || DispatchQueue.getSpecific(key: mainQueueKey) == true

  /// Gives some objects their time to die, and explains those that do not.
  func survivors(among objects: [TrackedObject]) -> [Survivor] {
    let blocksTasks = !isOnMainQueue && withUnsafeCurrentTask { $0 != nil }
    guard blocksTasks else { return waitOnce(for: objects) }
    Self.taskBlockers.withLock { $0.current += 1 }
    defer {
      Self.taskBlockers.withLock {
        $0.current -= 1
        $0.ended += 1
      }
    }
    // Other checks may have had the thread that the work needs. Each one that ends gives it a
    // chance.
    while true {
      let endedBefore = Self.taskBlockers.withLock { $0.ended }
      let survivors = waitOnce(for: objects)
      guard survivors.contains(where: mayHaveCaused) else { return survivors }
      pass(Self.handOverTime)
      guard Self.taskBlockers.withLock({ $0.ended }) > endedBefore else { return survivors }
    }
  }

  /// Whether blocking this thread may be why an object has survived.
  func mayHaveCaused(_ survivor: Survivor) -> Bool {
    // With no chain to go by, a blocked main queue is as likely a cause as any.
    survivor.causes.isEmpty ? isOnMainQueue : survivor.causes == [.queuedWork]
  }

  func pass(_ pause: Duration) {
    let end = ContinuousClock.now + pause
    if runsLoop { RunLoop.current.run(until: Date(timeIntervalSinceNow: pause / .seconds(1))) }
    ContinuousClock.now.duration(to: end).blockThread()
  }

  private func waitOnce(for objects: [TrackedObject]) -> [Survivor] {
    Survivor.among(objects, blocked: blockedQueues, pausingWith: pass)
  }

  private func blockedQueues() -> Set<WorkQueue> {
    var blocked: Set<WorkQueue> = isOnMainQueue ? [.mainQueue] : []
    let cores = ProcessInfo.processInfo.activeProcessorCount
    if Self.taskBlockers.withLock({ $0.current }) >= cores { blocked.insert(.tasks) }
    return blocked
  }
}
