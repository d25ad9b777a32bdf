import Foundation

final class Session {
  var token = ""
  var onEvent: (() -> Void)?

  @inline(never) func start() {
    onEvent = { self.token += "!" }  // The leaking line.
  }
}

final class Link {
  var next: Link?
  var children: [Link] = []
  var action: (() -> Void)?
}

@inline(never) func leakSession(token: String = "") {
  let session = Session()
  session.token = token
  session.start()
}

func leakRing(length: Int) {
  let first = Link()
  var last = first
  for _ in 1..<length {
    let link = Link()
    last.next = link
    last = link
  }
  last.next = first
}

nonisolated(unsafe) private var dangling: [UnsafeMutableRawPointer] = []

/// Leaves the only pointers to 60 links in freed blocks that a global still points at. The sizes
/// and the number put some in a thread's cache, some in fast bins and some in ordinary bins.
func loseObjectsInFreedMemory() {
  dangling.reserveCapacity(60)
  for size in [104, 504, 4008] {
    for _ in 0..<20 {
      let block: UnsafeMutableRawPointer = malloc(size)
      (block + 96).initializeMemory(as: Link.self, to: Link())
      dangling.append(block)
    }
  }
  for block in dangling { free(block) }
}

/// Leaks 400 sessions from four threads, among enough other blocks to fill several heaps.
func leakInManyHeaps() {
  let group = DispatchGroup()
  for thread in 0..<4 {
    group.enter()
    Thread.detachNewThread {
      for index in 0..<100 {
        for _ in 0..<(thread == 0 ? 16 : 1) { _ = malloc(100_000) }
        leakSession(token: index == 0 ? String(repeating: "large", count: 100_000) : "")
      }
      group.leave()
    }
  }
  group.wait()
  waitUntilOtherThreadsSleep()
}

private final class Poller: @unchecked Sendable {  // Used on the main thread.
  var polls = 0
  var timer: Timer?

  func startStrongly(stores: Bool) -> Timer {
    let timer = Timer.scheduledTimer(withTimeInterval: 0.001, repeats: true) { _ in self.polls += 1
    }
    if stores { self.timer = timer }
    return timer
  }

  func startWeakly() -> Timer {
    Timer.scheduledTimer(withTimeInterval: 0.001, repeats: true) { [weak self] _ in self?.polls += 1
    }
  }
}

/// Foundation leaks each of these timers, but only half of them keep their poller.
func useTimers() {
  let timers = (0..<3).flatMap { [Poller().startStrongly(stores: $0 > 0), Poller().startWeakly()] }
  RunLoop.main.run(until: Date() + 0.01)
  for timer in timers { timer.invalidate() }
}

/// Foundation leaks the entries of the first cache, and not those of the second.
func useCaches() {
  for isEmptied in [false, true] {
    let cache = NSCache<NSString, Link>()
    for key: NSString in ["a", "b"] { cache.setObject(Link(), forKey: key) }
    if isEmptied { cache.removeAllObjects() }
  }
}

/// Leaks a session beside a waiting task, in a runtime that claims to lay its tasks out anew.
func pretendToHaveNewerTasks() {
  leakSession()
  Task.detached { await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in } }
  waitUntilOtherThreadsSleep()
  dlsym(nil, "_swift_concurrency_debug_internal_layout_version").storeBytes(of: 99, as: UInt32.self)
}

func leakInFoundation() {
  let array = NSMutableArray()
  array.add(array)
}

/// Ends while three threads are making and breaking cycles, none of which is a leak.
func churn() {
  for _ in 0..<3 {
    Thread.detachNewThread {
      while true {
        let (first, second) = (Link(), Link())
        (first.next, second.next) = (second, first)
        first.children = [first, second]
        second.children = first.children
        first.action = { second.children.removeAll() }
        first.action?()
        (first.next, second.next, first.action, first.children) = (nil, nil, nil, [])
      }
    }
  }
  usleep(.random(in: 2000...20000))
  _exit(0)
}
