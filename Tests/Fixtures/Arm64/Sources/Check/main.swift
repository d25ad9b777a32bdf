import MortalTesting
import XCTest

// Runs a leak check that fails. With `epoll`, it instead waits in a call that the kernel does not
// restart by itself, until there is input.

final class Screen {
  var onTap: (() -> Void)?

  func open() { onTap = { withExtendedLifetime(self) {} } }
}

final class ScreenTests: XCTestCase {
  func testOpen() { trackForLeaks(Screen()).open() }
}

if CommandLine.arguments.last == "epoll" {
  // Swift 6.2 does not import these functions.
  typealias Create = @convention(c) (Int32) -> Int32
  typealias Wait = @convention(c) (Int32, UnsafeMutableRawPointer, Int32, Int32) -> Int32
  typealias Control = @convention(c) (Int32, Int32, Int32, UnsafeRawPointer) -> Int32
  let poller = unsafeBitCast(dlsym(nil, "epoll_create1"), to: Create.self)(0)
  let (adding, readable): (Int32, Int) = (1, 1)
  var event = (readable, 0)
  _ = unsafeBitCast(dlsym(nil, "epoll_ctl"), to: Control.self)(poller, adding, STDIN_FILENO, &event)
  let wait = unsafeBitCast(dlsym(nil, "epoll_wait"), to: Wait.self)
  print("ready")
  fflush(nil)
  var result: Int32
  repeat { result = wait(poller, &event, 1, -1) } while result < 0 && errno == EINTR
  print(result == 1 ? "undisturbed" : "failed with \(errno)")
} else {
  XCTMain([testCase([("testOpen", ScreenTests.testOpen)])])
}
