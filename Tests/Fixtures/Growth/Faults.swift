import Foundation

let megabyte = 1 << 20

/// The call to the kernel keeps the optimiser from leaving the block out.
func filledBlock(of size: Int) -> UnsafeMutableRawPointer {
  let block: UnsafeMutableRawPointer = memset(malloc(size), 1, size)
  write(-1, block, size)
  return block
}

final class Session {
  var history = [Int](repeating: 1, count: 100)
}

struct Letter {
  var lines = [Int](repeating: 1, count: 10)
  var stamps = [Double](repeating: 1, count: 10)
}

struct WeakListener {
  weak var session: Session?
}

final class Store {
  nonisolated(unsafe) static let shared = Store()

  var sessions: [Int: Session] = [:]
  var letters: [Letter] = []
  var payloads: [Data] = []
  var carry = Data()
  var tokens: [Substring] = []
  var listeners: [WeakListener] = []
  var recent: [Session] = []
  var callbacks: [() -> Void] = []
}

@inline(never) func sessions() {
  for _ in 0..<1000 { Store.shared.sessions[Store.shared.sessions.count] = Session() }
}

@inline(never) func letters() {
  for _ in 0..<1000 { Store.shared.letters.append(Letter()) }
}

@inline(never) func payloads() {
  for _ in 0..<256 {
    Store.shared.payloads.append(
      Data(bytesNoCopy: filledBlock(of: 32 << 10), count: 32 << 10, deallocator: .free))
  }
}

@inline(never) func carry() { Store.shared.carry.append(Data(repeating: 1, count: 100 << 10)) }

@inline(never) func substrings() {
  for number in 0..<100 {
    Store.shared.tokens.append(("\(number)" + String(repeating: "x", count: 20_000)).prefix(20))
  }
}

@inline(never) func listeners() {
  for _ in 0..<10_000 { Store.shared.listeners.append(WeakListener(session: Session())) }
}

@inline(never) func lost() {
  for _ in 0..<512 { _ = filledBlock(of: 16 << 10) }
}

@inline(never) func mapped() {
  let memory = mmap(nil, 8 * megabyte, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
  use(memset(memory!, 1, 8 * megabyte))
}

/// Frees all but a little, which keeps the allocator from giving the rest back.
@inline(never) func freed() {
  let all = (0..<10_000).map { _ in Session() }
  Store.shared.recent += stride(from: 0, to: all.count, by: 4).map { all[$0] }
}

@inline(never) func descriptors() {
  for _ in 0..<20 { use(socket(AF_UNIX, Int32(SOCK_STREAM.rawValue), 0)) }
}

enum Jobs {
  static let feed: AsyncStream<Int>.Continuation = {
    let (jobs, feed) = AsyncStream<Int>.makeStream()
    Task.detached { await serve(jobs) }
    return feed
  }()
}

@inline(never) func serve(_ jobs: AsyncStream<Int>) async {
  await withTaskGroup(of: Void.self) { group in
    for await job in jobs { group.addTask { use(job) } }
  }
}

@inline(never) func children() {
  for job in 0..<1000 { Jobs.feed.yield(job) }
}

@inline(never) func timeOut() async {
  try? await Task.sleep(for: .seconds(3600))
  use(0)
}

@inline(never) func cancelledSleeps() {
  let timeouts = (0..<500).map { _ in Task.detached { await timeOut() } }
  waitUntilOtherThreadsSleep()
  for timeout in timeouts { timeout.cancel() }
}

/// Full after three rounds.
@inline(never) func boundedCache() {
  for _ in 0..<200 { Store.shared.recent.append(Session()) }
  Store.shared.recent.removeFirst(max(0, Store.shared.recent.count - 600))
}

/// A few more sessions, and much more in each of those that were there.
@inline(never) func twoCauses() {
  let store = Store.shared
  for session in store.sessions.values { session.history += repeatElement(1, count: 1000) }
  for _ in 0..<(store.sessions.isEmpty ? 100 : 5) {
    store.sessions[store.sessions.count] = Session()
  }
}

@inline(never) func healthy() {
  DispatchQueue.concurrentPerform(iterations: 100) { _ in use(Session()) }
  for _ in 0..<1000 { Task.detached { use(Session()) } }
}

@inline(never) func twoProperties() {
  sessions()
  letters()
}

@inline(never) func callbacks() {
  for _ in 0..<1000 { Store.shared.callbacks.append { [session = Session()] in use(session) } }
}

enum Queues {
  static let blocked = DispatchQueue(label: "blocked")
}

@inline(never) func queue() {
  for _ in 0..<1000 {
    Queues.blocked.async { [size = megabyte + Int.random(in: 0..<9)] in sleep(UInt32(size)) }
  }
}

@inline(never) func lostStrings() {
  for size in 100..<1300 { _ = filledBlock(of: size * 3) }
}

/// Loses 625 MB, of which it touches little.
@inline(never) func sparse() {
  for _ in 0..<10_000 { write(-1, malloc(64 << 10), 1) }
}
