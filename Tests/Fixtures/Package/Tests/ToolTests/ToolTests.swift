import Testing
import XCTest

final class Mock {
  var callback: (() -> Int)?
}

func leakMock() -> Int? {
  let mock = Mock()
  mock.callback = { mock.callback == nil ? 0 : 1 }
  return mock.callback?()
}

@Test func leaks() { #expect(leakMock() == 1) }

final class ToolTests: XCTestCase {
  func testLeaks() { XCTAssertEqual(leakMock(), 1) }
}
