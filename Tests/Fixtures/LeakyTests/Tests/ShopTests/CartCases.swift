import Shop
import XCTest

final class CartCases: XCTestCase {
  func testClean() { Cart.useOnThread(leaking: false) }
  func testLeaksOnThread() { Cart.useOnThread(leaking: true) }
  func testLeaksInTask() async { await Cart.useInTask(leaking: true) }
  func testStillClean() async { await Cart.useInGroup(leaking: false) }
}

/// XCTest runs these in the order of their names.
final class LateCases: XCTestCase {
  private static let mayLeak = DispatchSemaphore(value: 0)
  private static let hasLeaked = DispatchSemaphore(value: 0)

  func test1LeaksLate() {
    Thread.detachNewThread {
      Self.mayLeak.wait()
      Cart.use(leaking: true)
      Self.hasLeaked.signal()
    }
  }

  func test2RunsMeanwhile() {
    Self.mayLeak.signal()
    Self.hasLeaked.wait()
  }
}

final class RawCases: XCTestCase {
  func testLosesThreeBlocks() {
    for _ in 0..<3 { strdup("A test that has returned can hold no pointer to this.").pointee = 0 }
  }
}

final class PreparedCases: XCTestCase {
  override func setUp() { Cart.use(leaking: true) }

  func testLeaksInSetUp() {}
}
