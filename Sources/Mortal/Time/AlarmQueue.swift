import Dispatch

/// All alarms on the continuous clock, in one binary heap behind one dispatch timer.
///
/// The heap is ordered by the latest time at which each may ring. On waking for the first, every
/// alarm at the top whose deadline has passed rings with it, which is how tolerance saves wake-ups.
enum AlarmQueue {
  /// Sharing it is safe: the queue's lock guards `position`, and the rest is a `Cell`.
  private final class Entry: Cell, @unchecked Sendable {
    @exclusivity(unchecked) var position: UInt32?

    override func didSettle() {
      AlarmQueue.lock { position.map { AlarmQueue.remove(at: Int($0)) } }
    }
  }

  /// Dispatch's clock stands still while the machine sleeps, so a long wait is taken in parts.
  /// In nanoseconds.
  private static let longestWait: Int64 = 30_000_000_000
  private static let century = Duration.seconds(3_155_760_000 as Int64)
  private static let epoch = ContinuousClock.now
  private static let lock = Lock()

  /// `lock` guards these two. Times are in nanoseconds from `epoch`.
  nonisolated(unsafe) private static var heap: [(latest: Int64, earliest: Int64, entry: Entry)] = []
  nonisolated(unsafe) private static var nextWake = Int64.max

  /// Dispatch sources may be used from any thread.
  nonisolated(unsafe) private static let timer = {
    let timer = DispatchSource.makeTimerSource(queue: DispatchQueue(label: "Mortal.alarms"))
    timer.setEventHandler(handler: ring)
    timer.activate()
    return timer
  }()

  static func add(at instant: ContinuousClock.Instant, tolerance: Duration) -> Cell {
    let entry = Entry()
    let earliest = nanoseconds(until: instant)
    let latest = nanoseconds(until: instant + max(tolerance, .zero))
    lock {
      heap.append((latest, earliest, entry))
      siftUp(from: heap.count - 1)
      if latest < nextWake { wake(at: latest) }
    }
    return entry
  }

  private static func ring() {
    var due: [Entry] = []
    lock {
      let now = nanoseconds(until: .now)
      while let first = heap.first, first.earliest <= now {
        due.append(first.entry)
        remove(at: 0)
      }
      nextWake = .max
      if let first = heap.first { wake(at: first.latest) }
    }
    // Each gets a thread of the pool, so that one slow callback does not hold up the others.
    for entry in due { DispatchQueue.global().async { WorkList.run(entry.succeed()) } }
  }

  private static func wake(at time: Int64) {
    let now = nanoseconds(until: .now)
    let wait = min(max(0, time - now), longestWait)
    nextWake = now + wait
    // On an Apple Watch an `Int` has 32 bits, which hold only two seconds of nanoseconds.
    let (seconds, nanoseconds) = wait.quotientAndRemainder(dividingBy: 1_000_000_000)
    let deadline = DispatchTime.now() + .seconds(Int(seconds)) + .nanoseconds(Int(nanoseconds))
    timer.schedule(deadline: deadline, leeway: .nanoseconds(0))
  }

  /// Anything beyond a century counts as a century, which leaves room to subtract two of these.
  private static func nanoseconds(until instant: ContinuousClock.Instant) -> Int64 {
    let wait = min(max(epoch.duration(to: instant), .zero - century), century)
    let (seconds, attoseconds) = wait.components
    return seconds * 1_000_000_000 + attoseconds / 1_000_000_000
  }

  private static func remove(at position: Int) {
    heap.swapAt(position, heap.count - 1)
    heap.removeLast().entry.position = nil
    if position < heap.count { siftDown(from: siftUp(from: position)) }
  }

  @discardableResult
  private static func siftUp(from start: Int) -> Int {
    var position = start
    while position > 0, heap[position].latest < heap[(position - 1) / 2].latest {
      position = move(from: position, to: (position - 1) / 2)
    }
    heap[position].entry.position = UInt32(position)
    return position
  }

  private static func siftDown(from start: Int) {
    var position = start
    while 2 * position + 1 < heap.count {
      let left = 2 * position + 1
      let child =
        left + 1 < heap.count && heap[left + 1].latest < heap[left].latest ? left + 1 : left
      guard heap[child].latest < heap[position].latest else { break }
      position = move(from: position, to: child)
    }
    heap[position].entry.position = UInt32(position)
  }

  private static func move(from position: Int, to other: Int) -> Int {
    heap.swapAt(position, other)
    heap[position].entry.position = UInt32(position)
    return other
  }
}
