import Testing

/// A clock that moves only when a test moves it.
final class ManualClock: Clock {
  struct Instant: InstantProtocol {
    var offset = Duration.zero

    func advanced(by duration: Duration) -> Instant { Instant(offset: offset + duration) }

    func duration(to other: Instant) -> Duration { other.offset - offset }

    static func < (left: Instant, right: Instant) -> Bool { left.offset < right.offset }
  }

  struct Sleeper {
    let deadline: Instant
    let tolerance: Duration?
    let wake: AsyncStream<Void>.Continuation
  }

  private let state = Shared((now: Instant(), nextID: 0, sleepers: [Int: Sleeper]()))

  var now: Instant { state.value.now }
  var minimumResolution: Duration { .nanoseconds(1) }
  var sleepers: [Sleeper] { Array(state.value.sleepers.values) }

  func sleep(until deadline: Instant, tolerance: Duration?) async throws {
    let (stream, wake) = AsyncStream<Void>.makeStream()
    let id = state.update { state in
      state.nextID += 1
      if deadline <= state.now { return state.nextID }
      state.sleepers[state.nextID] = Sleeper(deadline: deadline, tolerance: tolerance, wake: wake)
      return state.nextID
    }
    if state.value.sleepers[id] != nil { for await _ in stream {} }
    state.update { $0.sleepers[id] = nil }
    try Task.checkCancellation()
  }

  func advance(by duration: Duration) {
    let due = state.update { state in
      state.now = state.now.advanced(by: duration)
      let due = state.sleepers.filter { [now = state.now] in $0.value.deadline <= now }
      for id in due.keys { state.sleepers[id] = nil }
      return due.values
    }
    for sleeper in due { sleeper.wake.finish() }
  }

  /// Waits until just `count` tasks are asleep.
  func expectSleepers(_ count: Int) async { await until { sleepers.count == count } }
}
