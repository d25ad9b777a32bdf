final class Inbox { var waiter: UnsafeContinuation<Void, Never>? }
final class Feed { var waiter: UnsafeContinuation<Void, Never>? }

/// Leaves ten tasks stuck on an inbox each, and with an argument ten more on a feed each.
@main enum Waiters {
  static func main() {
    for _ in 0..<10 {
      let inbox = Inbox()
      Task.detached { await withUnsafeContinuation { inbox.waiter = $0 } }
      guard CommandLine.arguments.count > 1 else { continue }
      let feed = Feed()
      Task.detached { await withUnsafeContinuation { feed.waiter = $0 } }
    }
    waitUntilOtherThreadsSleep()
  }
}
