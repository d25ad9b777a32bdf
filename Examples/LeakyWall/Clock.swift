import Foundation

/// Shows how long ago the last post arrived.
@MainActor final class Clock {
  private var timer: Timer?
  private var minutes = 0

  func start() {
    // Leaks: the run loop keeps the timer and the timer keeps the clock, so deinit never stops it.
    timer = Timer.scheduledTimer(withTimeInterval: 60, repeats: true) { _ in
      MainActor.assumeIsolated { self.minutes += 1 }
    }
  }

  isolated deinit { timer?.invalidate() }
}
