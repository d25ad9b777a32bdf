import MortalTesting
import Shop
import Synchronization
import XCTest

/// A check that waited for these objects would take an hour.
private let hour = Duration.seconds(3600)

// swift-format-ignore: NeverUseImplicitlyUnwrappedOptionals
/// A suite as most are written: its properties are set in `setUp`, and never cleared.
final class UnclearedCases: XCTestCase {
  private var screen: Screen!
  private var owner: Box?
  private var items: [Item] = []
  private var handler: (() -> Void)?
  private let calls = Mutex(0)

  override func setUp() { screen = Screen(cured: !name.contains("Cycle")) }

  func testUncleared() { trackForLeaks(screen, within: hour).open() }
  func testUnclearedWithACycle() { trackForLeaks(screen, within: .zero).open() }
  func testUnclearedAndRegistered() {
    Registry.screens.append(trackForLeaks(screen, within: .zero))
  }
  func testUnclearedAndItsParts() {
    trackForLeaks(screen, and: .whatItOwns(except: Prices.shared), within: hour)
  }

  func testUnclearedWithPendingWork() { trackForLeaks(screen, within: hour).fadeOut() }
  func testInsideAnUntrackedProperty() { owner = Box(trackForLeaks(Item(), within: hour)) }
  func testInAnArray() { items = [trackForLeaks(Item(), within: hour)] }

  func testInAClosure() {
    let item = trackForLeaks(Item(), within: .zero)
    handler = { withExtendedLifetime(item) {} }
  }

  func testCapturesTheTestCase() {
    items = [trackForLeaks(Item(), within: hour)]
    items[0].onChange = { self.calls.withLock { $0 += 1 } }
  }

  func testSetInsideAClosureCheck() {
    expectNoLeaks { owner = trackForLeaks(Box(), within: .zero) }
  }
}

final class ConstantCases: XCTestCase {
  private let screen = Screen()

  func testConstant() { trackForLeaks(screen, within: hour) }
  func testPartOfAConstant() { trackForLeaks(screen.cart, within: hour) }
  func testConstantWithACycle() { trackForLeaks(screen, within: .zero).open() }
  func testConstantAndRegistered() { trackForLeaks(screen, within: .zero).register() }

  func testLeakingPartOfAConstant() {
    screen.cart.items["fruit"] = [Item()]
    screen.cart.items["fruit"]?[0].watchItself()
    trackForLeaks(screen, and: .whatItOwns, within: .zero)
  }
}

/// A run of another class cannot be adopted, so these are checked in a teardown block.
final class OwnRunCases: XCTestCase {
  private final class Run: XCTestCaseRun {}

  private var screen: Screen?

  override var testRunClass: AnyClass? { Run.self }

  override func setUp() { screen = trackForLeaks(Screen(), within: .zero) }
  override func tearDown() { XCTAssertNotNil(screen) }

  func testFallback() { screen?.close() }
  func testFallbackWithACycle() { screen?.open() }
}

/// The first test acts as an XCTest would that no longer calls the override. They run last, by name.
final class WorkaroundCases: XCTestCase {
  func testEndsUnchecked() throws {
    trackForLeaks(Screen())
    let run = Unmanaged.passUnretained(try XCTUnwrap(testRun)).toOpaque()
    run.storeBytes(of: XCTestCaseRun.self, as: AnyClass.self)
  }

  func testFailsInItsPlace() { trackForLeaks(Screen()) }
  func testLaterLeakIsFound() { trackForLeaks(Screen(), within: .zero).open() }
}
