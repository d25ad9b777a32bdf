import Testing

@testable import Mortal

/// A promise that follows a future which depends on its own.
@Suite struct LoopTests {
  private static let derivations: [String: @Sendable (Future<Int>) -> Future<Int>] = [
    "map": { $0.map { $0 }.map { $0 } },
    "flatMap": { $0.flatMap { Future(value: $0) } },
    "inside flatMap": { own in Future(value: 0).flatMap { _ in own.map { $0 } } },
    "recover": { $0.recover { _ in 0 } },
    "transform": { $0.transform { _ in 0 } },
    "allSucceeded": { Future.allSucceeded([$0, Future(value: 1)]).map(\.count) },
    "allSettled": { Future.allSettled([$0, $0]).map(\.count) },
    "inCompletionOrder": { Future.inCompletionOrder([$0, Future(value: 1)])[1] },
    "race": { own in Future.race([{ _ in own }, { _ in own.map { $0 } }]) },
    "completion": { Promise<Int>(until: CancelSource(until: $0.completion).token).future },
  ]

  private let probe = Probe()
  private let promise = Promise<Int>()

  @Test(arguments: derivations.keys.sorted()) func withNoWayOutItTurnsImmortal(way: String) throws {
    let derive = try #require(Self.derivations[way])
    let derived = derive(promise.future)
    let tail = promise.future.transform(probe.step(0))
    #expect(promise.follow(derived))
    #expect(
      [promise.future.state, derived.state, tail.state] == [.immortal, .immortal, .immortal])
    #expect(probe.alive == 0)
    #expect(probe.calls.isEmpty)
  }

  @Test func aLaterStepCanCloseTheLoop() {
    let (first, start) = makePromise()
    promise.follow(start.flatMap { [own = promise.future] _ in own.map { $0 } })
    #expect(promise.future.state == .following)
    first.succeed(1)
    #expect(promise.future.state == .immortal)
  }

  @Test(arguments: [true, false]) func aGuardIsAWayOutWhileItCanCancel(cancels: Bool) {
    let (first, second) = (makeSource(), makeSource())
    promise.follow(promise.future.map(unless: first.token, probe.step(0)).unless(second.token))
    #expect(probe.alive == 0)
    first.source.release()
    #expect(promise.future.state == .following)
    if cancels { second.source.cancel() } else { second.source.release() }
    #expect(promise.future.summary == (cancels ? "cancelled" : "immortal"))
  }

  @Test(arguments: [("succeed", "1"), ("fail", "input 1 failed: oops"), ("release", "immortal")])
  func anotherRunnerIsAWayOut(move: String, outcome: String) {
    let (other, runner) = makePromise()
    promise.follow(Future.race([{ _ in promise.future }, { _ in runner }]))
    #expect(promise.future.state == .following)
    if move == "succeed" { other.succeed(1) }
    if move == "fail" { other.fail() }
    other.release()
    #expect(promise.future.summary == outcome)
  }

  @Test(arguments: [true, false]) func anotherInputsFailureGetsOutOfTheLoop(fails: Bool) {
    let (other, input) = makePromise()
    promise.follow(Future.allSucceeded([promise.future, input]).map(\.count))
    if fails { other.fail() } else { other.succeed(1) }
    #expect(promise.future.summary == (fails ? "input 1 failed: oops" : "immortal"))
  }

  @Test func aDeadlineIsAWayOut() async {
    let clock = ManualClock()
    promise.follow(Future.withTimeout(.seconds(1), clock: clock) { _ in promise.future })
    clock.advance(by: .seconds(1))
    await #expect(throws: TimeoutError.self) { try await promise.future.value }
  }

  @Test func twoFuturesWithOneSourceAreNoLoop() {
    let (source, shared) = makePromise()
    let sum = Future.allSucceeded([promise.future, shared]).map { $0[0] + $0[1] }
    promise.follow(shared.map { $0 + 1 })
    source.succeed(1)
    #expect(sum.summary == "3")
  }
}
