import Foundation
import MortalTesting
import MortalWatch

/// Runs a leak check that passes beside one written by hand, and times one that has to explain.
enum TestingBenchmark {
  private final class Screen {
    var onTap: (() -> Void)?
  }

  private static let count = 100_000
  private static let rounds = 11

  @Sendable static func run() async {
    var times: [[Double]] = [[], [], []]
    for _ in 0..<rounds {
      times[0].append(await nanoseconds(byHand))
      times[1].append(await nanoseconds(blocking))
      times[2].append(await nanoseconds { await expectNoLeaks { trackForLeaks(Screen()) } })
    }
    let medians = times.map(\.median)
    print("\n| A check that passes | Time | Times the `weak var` | Target |\n|---|---|---|---|")
    for (name, time) in zip(["`weak var`", "`expectNoLeaks`", "`await expectNoLeaks`"], medians) {
      let target = name == "`weak var`" ? "" : "2, or 20,000 ns"
      print(String(format: "| \(name) | %.0f ns | %.1f | \(target) |", time, time / medians[0]))
    }
    print(String(format: "\nOne look and its explanation: %.0f ms", await explanation() * 1000))
  }

  @inline(never) private static func byHand() {
    weak var watched: Screen?
    do {
      let screen = Screen()
      watched = screen
      withExtendedLifetime(screen) {}
    }
    precondition(watched == nil)
  }

  private static func blocking() { expectNoLeaks { trackForLeaks(Screen()) } }

  private static func nanoseconds(_ check: () async -> Void) async -> Double {
    let start = ContinuousClock.now
    for _ in 0..<count { await check() }
    return start.duration(to: .now) / .nanoseconds(count)
  }

  /// The watch explains as a check does, after gathering for a tenth of a second.
  private static func explanation() async -> Double {
    let start = ContinuousClock.now
    let message = await withCheckedContinuation { continuation in
      let screen = Screen()
      screen.onTap = { _ = screen }
      expectRelease(of: screen, within: .zero, evenInRelease: true) {
        continuation.resume(returning: $0.message)
      }
    }
    precondition(message.contains(".onTap"), message)
    return start.duration(to: .now) / .seconds(1) - 0.1
  }
}
