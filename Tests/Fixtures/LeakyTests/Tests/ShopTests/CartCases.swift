import Shop
import XCTest

final class CartCases: XCTestCase {
  func testClean() { Cart.useOnThread(leaking: false) }
  func testLeaksOnThread() { Cart.useOnThread(leaking: true) }
  func testLeaksInTask() async { await Cart.useInTask(leaking: true) }
  func testStillClean() async { await Cart.useInGroup(leaking: false) }
}

final class PreparedCases: XCTestCase {
  override func setUp() { Cart.use(leaking: true) }

  func testLeaksInSetUp() {}
}
