import Testing

@testable import Mortal

@Suite(.timeLimit(.minutes(5))) struct TimeTests {
  private let clock = ManualClock()
  private let probe = Probe()
  private let promise: Held<Promise<Int>>
  private let answer: Future<Int>
  private let source: Held<CancelSource>
  private let token: CancelToken
  private let lent = Shared<CancelToken?>(nil)

  init() {
    (promise, answer) = makePromise()
    (source, token) = makeSource()
  }

  private func operation(_ token: CancelToken) -> Future<Int> {
    lent.update { $0 = token }
    return answer
  }

  @Test func aDelaySucceedsAtItsDeadlineAndLeavesNothingOnItsGuard() async throws {
    let future = Future.delayed(
      1, by: .seconds(5), tolerance: .seconds(1), clock: clock, unless: token)
    await clock.expectSleepers(1)
    #expect(clock.sleepers.map(\.tolerance) == [.seconds(1)])
    clock.advance(by: .seconds(4))
    #expect(future.state == .pending)
    clock.advance(by: .seconds(1))
    #expect(try await future.value == 1)
    await until { token.registrations == 0 }
  }

  @Test(arguments: [Duration.zero, .seconds(-1)]) func noDelayIsAlreadyDueButLosesToItsGuard(
    delay: Duration
  ) {
    #expect(Future.delayed(1, by: delay, clock: clock).summary == "1")
    #expect(Future.delayed(1, by: delay, clock: clock, unless: .cancelled).isCancelled)
  }

  @Test func cancellingADelayReleasesItsValueAndStopsItsWait() async {
    let future = Future.delayed(probe.canary(), by: .seconds(5), clock: clock, unless: token)
    let endless = Future.delayed(probe.canary(), by: .seconds(Int64.max), unless: token)
    await clock.expectSleepers(1)
    source.cancel()
    #expect(future.isCancelled && endless.isCancelled && probe.alive == 0)
    await clock.expectSleepers(0)
  }

  @Test func aDelayMayBeLongerThanItsSecondsCanBeCounted() {
    let ages = Duration.seconds(Int64.max) * 4
    let future = Future.delayed(1, by: ages, tolerance: ages, unless: token)
    #expect(future.state == .pending)
    source.cancel()
    #expect(future.isCancelled)
  }

  @Test(arguments: [Duration.zero, .seconds(-1)]) func noTimeMeansThatTheOperationDoesNotStart(
    timeout: Duration
  ) {
    #expect(
      Future.withTimeout(timeout, clock: clock, until: token, operation: operation).isTimedOut)
    #expect(Future.withTimeout(timeout, clock: clock, operation: operation).isTimedOut)
    #expect(
      Future.withTimeout(timeout, clock: clock, until: .cancelled, operation: operation).isCancelled
    )
    #expect(
      Future.withTimeout(timeout, clock: clock, unless: .cancelled, operation: operation)
        .isCancelled)
    #expect(lent.value == nil)
  }

  @Test func aLifetimeOperationIsGivenUpAtItsDeadline() async {
    let short = Future.withTimeout(.seconds(5), clock: clock, until: token, operation: operation)
    let long = Future.withTimeout(.seconds(9), clock: clock, until: .never) { _ in answer }
    clock.advance(by: .seconds(5))
    await #expect(throws: TimeoutError.self) { try await short.value }
    #expect(lent.value?.isCancelled == true)
    promise.succeed(1)
    #expect([short.summary, long.summary] == ["timed out", "1"])
  }

  @Test func aProductMadeInTimeLivesUntilItsLifetimeEnds() async {
    let result = Future.withTimeout(.seconds(5), clock: clock, until: token, operation: operation)
    await clock.expectSleepers(1)
    promise.succeed(1)
    await clock.expectSleepers(0)
    clock.advance(by: .seconds(9))
    #expect(result.summary == "1" && lent.value?.isCancellable == true)
    source.cancel()
    #expect(lent.value?.isCancelled == true)
  }

  @Test(arguments: [true, false]) func aLifetimeOperationThatEndsEarlyLeavesNothingBehind(
    fails: Bool
  ) {
    let result = Future.withTimeout(.seconds(5), clock: clock, until: token, operation: operation)
    if fails { promise.fail() } else { source.cancel() }
    #expect(result.summary == (fails ? "oops" : "cancelled"))
    #expect(lent.value?.state == (fails ? .immortal : .cancelled) && token.registrations == 0)
  }

  @Test(arguments: [
    ("deadline", "succeed", "1"), ("guard", "succeed", "1"), ("deadline", "fail", "oops"),
    ("guard", "fail", "oops"), ("deadline", "cancel", "timed out"),
    ("guard", "cancel", "cancelled"),
    ("both", "cancel", "cancelled"), ("neither", "cancel", "cancelled"),
    ("neither", "succeed", "1"),
    ("deadline", "release", "immortal"),
  ])
  func aGuardOperationIsAskedToStopAndThenHeard(cause: String, reply: String, outcome: String)
    async throws
  {
    let result = Future.withTimeout(.seconds(5), clock: clock, unless: token, operation: operation)
    await clock.expectSleepers(1)
    if ["deadline", "both"].contains(cause) {
      clock.advance(by: .seconds(5))
      try await lent.value?.wait()
    }
    if ["guard", "both"].contains(cause) { source.cancel() }
    #expect(result.state == .pending && lent.value?.isCancelled == (cause != "neither"))

    switch reply {
    case "succeed": promise.succeed(1)
    case "fail": promise.fail()
    case "cancel": promise.value?.fail(CancellationError())
    default: promise.release()
    }
    #expect(result.summary == outcome)
    await clock.expectSleepers(0)
    await until { token.registrations == 0 }
  }
}
