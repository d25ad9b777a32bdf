import MortalTesting
import Shop
import XCTest

private func makeScreen() -> Screen { trackForLeaks(Screen()) }

final class CheckCases: XCTestCase {
  func testBlocking() { expectNoLeaks { trackForLeaks(Screen()).open() } }
  func testAwaited() async { await expectNoLeaks { trackForLeaks(Screen()).open() } }
  func testFreeFunction() { _ = makeScreen() }
  func testMainQueue() {
    let banner = trackForLeaks(MainActor.assumeIsolated { Banner() })
    MainActor.assumeIsolated { banner.show() }
  }

  func testClosedInATeardownBlock() {
    let screen = trackForLeaks(Screen())
    screen.open()
    addTeardownBlock { screen.close() }
  }

  func testSkipped() throws {
    trackForLeaks(Screen()).open()
    throw XCTSkip()
  }
}

final class TearDownCases: XCTestCase {
  private var screen: Screen?

  override func setUp() { screen = trackForLeaks(Screen()) }
  override func tearDown() { screen = nil }

  func testReleasedInTearDown() { screen?.close() }
  func testLeaksPastTearDown() { screen?.open() }
}
