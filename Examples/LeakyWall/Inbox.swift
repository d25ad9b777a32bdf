/// Waits for a message, and counts it.
@MainActor final class Inbox {
  private var waiter: CheckedContinuation<String?, Never>?
  private var unread = 0

  func open() {
    // Leaks: the task keeps the inbox, and only the inbox could resume the task.
    Task { await self.listen() }
  }

  private func listen() async {
    while await withCheckedContinuation({ waiter = $0 }) != nil { unread += 1 }
  }

  deinit { waiter?.resume(returning: nil) }
}
