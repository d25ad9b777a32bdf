import Foundation
import Testing

@testable import Mortal

/// CI runs these under ThreadSanitizer too.
@Suite struct RaceTests {
  private let probe = Probe()

  @Test func registeringWhileCancellingLosesNothing() {
    for _ in 0..<50 {
      let ((source, token), calls) = (makeSource(), Shared(0))
      race(
        { for _ in 0..<10_000 { token.onCancel { calls.update { $0 += 1 } } } },
        {
          for _ in 0..<Int.random(in: 0..<10_000) { _ = token.state }
          source.cancel()
        })
      #expect(calls.value == 10_000)
    }
  }

  @Test func aGuardRacingItsReceiverRunsTheCallbackAtMostOnce() {
    for _ in 0..<2000 {
      let (probe, (promise, future), (source, token)) = (Probe(), makePromise(), makeSource())
      let derived = Shared<Future<Int>?>(nil)
      race(
        {
          future.onSuccess(unless: token, probe.step(()))
          let mapped = future.map(unless: token) { $0 + 1 }
          derived.update { $0 = mapped }
        }, { promise.succeed(1) }, { source.cancel() })
      #expect(probe.calls.count <= 1 && probe.alive == 0)
      #expect(["2", "cancelled"].contains(derived.value?.summary ?? ""))
    }
  }

  @Test func onlyOneSetterWins() {
    for _ in 0..<2000 {
      let (promise, (other, target), wins) = (Promise<Int>(), makePromise(), Shared<[String]>([]))
      @Sendable func record(_ won: Bool, _ summary: String) {
        if won { wins.update { $0.append(summary) } }
      }
      race(
        { record(promise.succeed(1), "1") }, { record(promise.fail(Oops()), "oops") },
        { record(promise.follow(target), "2") }, { other.succeed(2) })
      #expect(wins.value == [promise.future.summary])
    }
  }

  @Test func twoThreadsThatCloseOneLoopBothSeeItEnd() {
    for _ in 0..<2000 {
      let (first, second) = (Promise<Int>(), Promise<Int>())
      race({ first.follow(second.future.map { $0 }) }, { second.follow(first.future) })
      #expect([first.future.state, second.future.state] == [.immortal, .immortal])
    }
  }

  @Test func aPromiseMayBeDroppedWhileItsTokenCancelsAndCallbacksAreAdded() {
    for _ in 0..<1000 {
      let probe = Probe()
      let (source, token) = makeSource()
      let (promise, future) = makePromise(until: token)
      let mapped = future.map(probe.step(0))
      let all = Future.allSucceeded([mapped, future])
      race(
        {
          mapped.onSuccess(probe.step(()))
          all.onFailure { _ in probe.record("failed") }
        }, { promise.release() }, { source.cancel() })
      #expect(probe.calls == ["failed"])
      #expect(probe.alive == 0)
    }
  }

  @Test func combinatorsSettleWhateverOrderTheirInputsDo() {
    for _ in 0..<1000 {
      let (inputs, (left, right)) = (
        (0..<2).map { _ in makePromise() }, (makeSource(), makeSource())
      )
      let futures = inputs.map(\.future)
      let (all, ordered) = (Future.allSucceeded(futures), Future.inCompletionOrder(futures))
      let winner = Future.race(futures.map { future in { _ in future } })
      let both = CancelToken.both(left.token, right.token)
      race(
        {
          inputs[0].promise.succeed(0)
          left.source.cancel()
        },
        {
          inputs[1].promise.succeed(1)
          right.source.cancel()
        })
      #expect(all.summary == "[0, 1]" && Set(ordered.map(\.summary)) == ["0", "1"])
      #expect(winner.state == .succeeded && both.isCancelled)
    }
  }

  @Test func timersMayEndWhileTheyTick() async {
    for _ in 0..<500 {
      let (exact, plain) = (Held(ExactOwner()), Held(PlainOwner()))
      let timers = [
        exact.value.map { WeakTimer.repeating(every: .nanoseconds(1), owner: $0, probe.step(())) },
        plain.value.map { WeakTimer.repeating(every: .nanoseconds(1), owner: $0, probe.step(())) },
      ]
      race({ timers[0]?.stop() }, { exact.release() }, { plain.release() }, { OwnerWatch.sweep() })
    }
    await until { probe.alive == 0 }
    #expect(probe.alive == 0)
  }

  @Test func waitersMayBeCancelledWhileTheValueArrives() async {
    for _ in 0..<500 {
      let (promise, future) = makePromise()
      let waiter = Task { try await future.value }
      race({ waiter.cancel() }, { promise.succeed(1) })
      let result = await waiter.result
      #expect(["success(1)", "failure(Swift.CancellationError())"].contains("\(result)"))
    }
  }

  @Test func aDelegateListMayBeUsedFromEveryThread() {
    let (list, kept, calls) = (DelegateList<PlainOwner>(), PlainOwner(), Shared(0))
    list.add(kept)
    race(
      { for _ in 0..<2000 { list.add(PlainOwner()) } },
      { for _ in 0..<2000 { list.notify { if $0 === kept { calls.update { $0 += 1 } } } } })
    #expect(calls.value == 2000 && list.count == 1)
  }
}
