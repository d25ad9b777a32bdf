import Foundation
import MortalWatch
import Shop

let isReported = DispatchSemaphore(value: 0)

func visit(cured: Bool, onLeak: (@Sendable (WatchedLeak) -> Void)?) {
  let screen = Screen(cured: cured)
  screen.open()
  expectRelease(of: screen, within: .milliseconds(50), evenInRelease: true, onLeak: onLeak)
}

for cured in [true, false, false] { visit(cured: cured, onLeak: nil) }
visit(cured: true) { print("wrongly called: \($0)") }
visit(cured: false) { [isReported] leak in
  print("called for \(leak.typeName) on line \(leak.line)")
  isReported.signal()
}
isReported.wait()

let forgotten = Item()
expectRelease(of: forgotten, within: .zero) { [isReported] leak in
  print(leak.message)
  isReported.signal()
}
// In a release build the last watch is off, and there is nothing to wait for.
assert(isReported.wait(timeout: .now() + 600) == .success)
