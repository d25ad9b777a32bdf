import Foundation

/// Keeps each continuation, and never resumes one.
final class Signal: @unchecked Sendable {  // The lock guards the array.
  static let shared = Signal()

  private let lock = NSLock()
  private var waiters: [CheckedContinuation<Void, Never>] = []

  @inline(never) func next() async {
    await withCheckedContinuation { waiter in lock.withLock { waiters.append(waiter) } }
    use(self)
  }
}

final class Panel: @unchecked Sendable {  // Each is used by one thread at a time.
  var watcher: Task<Void, Never>?
  var reader: CheckedContinuation<Void, Never>?
  var writer: CheckedContinuation<Void, Never>?

  func watchStrongly() {
    watcher = Task.detached {
      await Signal.shared.next()
      use(self)
    }
  }

  func watchWeakly() {
    Task.detached { [weak self] in
      await Signal.shared.next()
      use(self)
    }
  }

  @inline(never) func read() async {
    await withCheckedContinuation { reader = $0 }
    use(self)
  }

  @inline(never) func write() async {
    await withCheckedContinuation { writer = $0 }
    use((self, 1))
  }
}

@inline(never) func cancelled() {
  for _ in 0..<10 {
    let panel = Panel()
    panel.watchStrongly()
    panel.watcher?.cancel()
    Task.detached { await Signal.shared.next() }.cancel()
  }
}

@inline(never) func ownerless() {
  for _ in 0..<50 {
    let panel = Panel()
    panel.watchWeakly()
    use(panel)
  }
}

@inline(never) func asyncLet() {
  let panel = Panel()
  Task.detached {
    async let answer: Void = panel.read()
    await answer
  }
}

@inline(never) func twoWaits() {
  let panel = Panel()
  Task.detached { await panel.read() }
  Task.detached { await panel.write() }
}

final class Guest {}

@inline(never) func attend() async {
  let guest = Guest()
  let (notes, pen) = AsyncStream<Int>.makeStream()
  for await note in notes { use((guest, note)) }
  pen.finish()
}

@inline(never) func groupOfListeners() {
  Task.detached {
    await withDiscardingTaskGroup { group in
      for _ in 0..<30 { group.addTask { await attend() } }
      await Signal.shared.next()
    }
  }
}

@inline(never) func undrainedGroup() {
  Task.detached {
    await withTaskGroup(of: Int.self) { group in
      for number in 0..<500 { group.addTask { number } }
      await Signal.shared.next()
    }
  }
}

/// A healthy server: each connection waits for its peer, and has a child that waits to be
/// cancelled.
@inline(never) func idleConnections() {
  @Sendable func serve() async {
    let guest = Guest()
    await withTaskGroup(of: Void.self) { group in
      group.addTask { await attend() }
      group.addTask { await Signal.shared.next() }
      await group.next()
      group.cancelAll()
    }
    use(guest)
  }
  Task.detached {
    await withDiscardingTaskGroup { group in
      for _ in 0..<100 { group.addTask { await serve() } }
      await Signal.shared.next()
    }
  }
}

@inline(never) func loadUser() async {
  await Signal.shared.next()
  use("user")
}

@inline(never) func loadOrders() async {
  await Signal.shared.next()
  use(2)
}

@inline(never) func callers() {
  for _ in 0..<6 { Task.detached { await loadUser() } }
  for _ in 0..<2 { Task.detached { await loadOrders() } }
  Task.detached { await loadOrders() }.cancel()
  undrainedGroup()
}

/// A healthy group, whose results come sooner than they are taken.
@inline(never) func slowConsumer() {
  Task.detached {
    await withTaskGroup(of: Int.self) { group in
      for number in 0..<500 { group.addTask { number } }
      for _ in 0..<10 { await group.next() }
      await Signal.shared.next()
    }
  }
}

@inline(never) func forgetReply() async {
  await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
  use("reply")
}

@inline(never) func lostAsyncLet() {
  let panel = Panel()
  Task.detached {
    async let reply: Void = forgetReply()
    await reply
    use(panel)
  }
}
