import Foundation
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

  /// XCTest runs on the main thread, whose queue gets a turn only from its run loop.
  private let runsLoop = Test.current == nil && Thread.isMainThread

  /// Whether the caller may be what holds the main queue up. On Linux the main actor does not always
  /// run on the main thread.
  let isOnMainQueue = Thread.isMainThread || DispatchQueue.getSpecific(key: mainQueueKey) == true

  func pass(_ pause: Duration) {
    let end = ContinuousClock.now + pause
    if runsLoop { RunLoop.current.run(until: Date(timeIntervalSinceNow: pause / .seconds(1))) }
    ContinuousClock.now.duration(to: end).blockThread()
  }
}
