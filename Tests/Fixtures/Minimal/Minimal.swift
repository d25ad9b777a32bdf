import Synchronization

/// The smallest program with a leak, for the ways of building that take long or leave things out.
final class Session: @unchecked Sendable {  // Used by one thread.
  let handler = Mutex<(@Sendable () -> Void)?>(nil)
  var onEvent: (() -> Void)?
  var count = 0

  @inline(never) func start() { onEvent = { self.count += 1 } }

  @inline(never) func guardedStart() { handler.withLock { $0 = { self.count += 2 } } }
}

@main enum Minimal {
  static func main() {
    Session().start()
    Session().guardedStart()
  }
}
