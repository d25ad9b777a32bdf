import Testing

@testable import Mortal

@Suite struct TimeTests {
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
    #expect(
      Future.waitForAnswer(cancellingAfter: timeout, clock: clock, operation: operation).isTimedOut)
    #expect(lent.value == nil)
  }

  @Test(arguments: ["plain", "unless", "until"], [true, false])
  func everyTimeoutFailsAtItsDeadline(form: String, dropsItsPromise: Bool) async {
    let limit = Duration.seconds(5)
    let result =
      switch form {
      case "plain": Future.withTimeout(limit, clock: clock) { operation($0) }
      case "unless": Future.withTimeout(limit, clock: clock, unless: token) { operation($0) }
      default: Future.withTimeout(limit, clock: clock, until: token) { operation($0) }
      }
    if dropsItsPromise { promise.release() }
    #expect(result.state == .pending)
    clock.advance(by: limit)
    await #expect(throws: TimeoutError.self) { try await result.value }
    #expect(lent.value?.isCancelled == true)
  }

  @Test func aGuardFailsATimeoutAtOnceAndIsForgottenAfterAnAnswer() {
    let answered = Future.withTimeout(
      .seconds(5), clock: clock, unless: token, operation: operation)
    promise.succeed(1)
    #expect(answered.summary == "1")
    #expect(lent.value?.state == .immortal)
    #expect(token.registrations == 0)

    let unanswered = Future<Int>.withTimeout(.seconds(5), clock: clock, unless: token) { _ in .never
    }
    source.cancel()
    #expect(unanswered.isCancelled)
  }

  @MainActor @Test(arguments: ["in time", "deadline", "guard"])
  func aValueIsEitherHandedOverOrDisposedOf(ending: String) async {
    final class Bin { var values: [Int] = [] }
    let bin = Bin()
    let result = Future.withTimeout(.seconds(5), clock: clock, unless: token) {
      operation($0)
    } onLateValue: { [canary = probe.canary()] value in
      withExtendedLifetime(canary) { bin.values.append(value) }
    }
    if ending == "deadline" { clock.advance(by: .seconds(5)) }
    if ending == "guard" { source.cancel() }
    await until { ending == "in time" || result.state == .failed }
    promise.succeed(1)
    await until { probe.alive == 0 }
    #expect(bin.values == (ending == "in time" ? [] : [1]))
    #expect((result.summary == "1") == (ending == "in time"))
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
  func anAwaitedOperationIsAskedToStopAndThenHeard(cause: String, reply: String, outcome: String)
    async throws
  {
    let result = Future.waitForAnswer(
      cancellingAfter: .seconds(5), clock: clock, unless: token, operation: operation)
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
