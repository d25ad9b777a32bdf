import MortalTesting
import Shop
import Testing
import XCTest

struct Holders {
  @Test(.noLeaks) func closure() { trackForLeaks(Screen()).open() }
  @Test(.noLeaks) func registry() { trackForLeaks(Screen()).register() }
  @Test(.noLeaks) func stuckTask() { trackForLeaks(Screen()).awaitReply() }
  @Test(.noLeaks) func stream() { trackForLeaks(Screen()).listen() }
  @Test(.noLeaks) func sleeper() { trackForLeaks(Screen()).poll() }
  @Test(.noLeaks) func source() { trackForLeaks(Screen()).startSource() }
  @Test(.noLeaks) func timer() { trackForLeaks(Screen()).startTimer() }
  @Test(.noLeaks) func observer() { trackForLeaks(Screen()).observe() }
  @Test(.noLeaks) func workItem() { trackForLeaks(Screen()).debounce() }
  @Test(.noLeaks) func operation() { trackForLeaks(Screen()).enqueue() }
  @Test(.noLeaks) func stoppedTimer() { trackForLeaks(Screen()).stopTimerEarly() }
  @Test(.noLeaks) func retain() { _ = Unmanaged.passRetained(trackForLeaks(Screen())) }
  @Test(.noLeaks) func actor() async { await trackForLeaks(Basket()).watchItself() }

  @Test(.noLeaks) func behindACycle() {
    let screen = Screen()
    screen.open()
    trackForLeaks(screen.cart)
  }

  @Test(.noLeaks, arguments: 0..<8) func cured(way: Int) {
    let screen = trackForLeaks(Screen(cured: true))
    [
      screen.open, screen.register, screen.awaitReply, screen.listen, screen.poll,
      screen.startSource, screen.startTimer, screen.observe,
    ][way]()
  }

  @Test(.noLeaks) func releasedLater() { trackForLeaks(Screen()).fadeOut() }
}

final class HolderCases: XCTestCase {
  func testClosure() { trackForLeaks(Screen()).open() }
  func testRegistry() { trackForLeaks(Screen()).register() }
  func testStuckTask() async { trackForLeaks(Screen()).awaitReply() }
  func testTimer() { trackForLeaks(Screen()).startTimer() }

  func testStoppedTimer() { trackForLeaks(Screen()).stopTimerEarly() }
  func testWorkItem() { trackForLeaks(Screen()).debounce() }

  func testCured() {
    let screen = trackForLeaks(Screen(cured: true))
    for way in [screen.open, screen.register, screen.awaitReply, screen.startTimer] { way() }
  }

  func testReleasedLater() { trackForLeaks(Screen()).fadeOut() }
}
