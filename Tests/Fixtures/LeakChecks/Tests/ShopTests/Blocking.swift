import MortalTesting
import Shop
import Testing
import XCTest

/// It holds the main actor up for as long as it takes to fail, so it runs in a process of its own.
struct MainActorBlocker {
  @Test @MainActor func blockingTheMainActor() { expectNoLeaks { trackForLeaks(Banner()).show() } }
}

final class BlockingCases: XCTestCase {
  @MainActor func testBlockingTheMainActor() async { block() }

  @MainActor func testAwaitedOnTheMainActor() async {
    await expectNoLeaks { trackForLeaks(Banner()).show() }
  }

  @MainActor private func block() { expectNoLeaks { trackForLeaks(Banner()).show() } }
}
