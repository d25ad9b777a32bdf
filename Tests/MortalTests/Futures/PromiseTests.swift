import Testing

@testable import Mortal

@Suite struct PromiseTests {
  private let probe = Probe()

  @Test func readyMadeFuturesAnswerEveryQuery() {
    let futures: [Future<Int?>] = [
      Future(value: nil), Future(error: Oops()), .cancelled, .timedOut, .never,
    ]
    #expect(futures.map(\.state) == [.succeeded, .failed, .failed, .failed, .immortal])
    #expect(futures.map(\.summary) == ["nil", "oops", "cancelled", "timed out", "immortal"])
    #expect(futures.map(\.completion.isCancelled) == [true, true, true, true, false])
    #expect(!Future(value: CancellationError()).isCancelled)
    #expect("\(futures[0]) \(Promise<Int>())" == "Future(succeeded) Promise(pending)")
  }

  @Test func aPromiseIsSetOnceAndLaterAttemptsChangeNothing() {
    let (other, pending) = makePromise()
    let setters: [(Promise<Int>) -> Bool] = [
      { $0.succeed(1) }, { $0.fail(Oops()) }, { $0.follow(pending) },
    ]
    for (setter, summary) in zip(setters, ["1", "oops", "following"]) {
      let promise = Promise<Int>()
      #expect(setter(promise))
      #expect(setters.map { $0(promise) } == [false, false, false])
      #expect(promise.future.summary == summary)
    }
    other.release()
  }

  @Test func releasingAnUnsetPromiseDropsEveryCallbackUnrun() {
    let (promise, future) = makePromise()
    future.onCompletion(probe.step(()))
    future.completion.onCancel(probe.action())
    let derived = future.recover(probe.step(0)).map(probe.step(1))
    promise.release()
    #expect([future.state, derived.state] == [.immortal, .immortal])
    #expect(future.completion.state == .immortal)
    #expect(probe.calls.isEmpty && probe.alive == 0)
  }

  @Test func identityDecidesEqualityAndSurvivesCompletion() {
    let (promise, future) = makePromise()
    let set: Set = [future]
    promise.succeed(1)
    #expect(set.contains(future) && future != Future(value: 1))
  }

  @Test func aBoundedPromiseFailsIfItsTokenCancelsWhileItIsUnset() {
    let (source, token) = makeSource()
    for _ in 0..<1000 { Promise<Int>(until: token).succeed(1) }
    let (target, follower) = (makePromise(), makePromise(until: token))
    follower.promise.value?.follow(target.future)
    #expect(token.registrations == 0)

    let released = Promise<Int>(until: token).future
    #expect(released.state == .pending)
    source.cancel()
    #expect([released.summary, follower.future.summary] == ["cancelled", "following"])
    #expect(!Promise<Int>(until: token).succeed(1))
    target.promise.release()
  }

  @Test func aCancelledBoundWinsEvenBeforeItsNewsHasArrived() {
    let (source, token) = makeSource()
    let late = Shared<Promise<Int>?>(nil)
    token.onCancel { [probe] in probe.record("\(late.value?.succeed(1) ?? true)") }
    late.update { $0 = Promise(until: token) }
    source.cancel()
    #expect(probe.calls == ["false"] && late.value?.future.isCancelled == true)
  }

  @Test(arguments: ["1", "oops", "immortal"], [true, false])
  func aFollowerTakesItsTargetsOutcome(outcome: String, settlesFirst: Bool) {
    let (target, follower) = (makePromise(), makePromise())
    func settle() {
      if outcome == "1" {
        target.promise.succeed(1)
      } else if outcome == "oops" {
        target.promise.fail()
      }
      target.promise.release()
    }
    if settlesFirst { settle() }
    #expect(follower.promise.value?.follow(target.future) == true)
    follower.promise.release()
    #expect(follower.future.summary == (settlesFirst ? outcome : "following"))
    settle()
    #expect(follower.future.summary == outcome)
  }

  @Test func aFutureIsAnOrdinaryValueUntilItIsFlattened() {
    let (promise, inner) = makePromise()
    let outer = Future(value: inner)
    let flat = outer.flatten()
    #expect([outer.state, flat.state] == [.succeeded, .following])
    promise.succeed(1)
    #expect(flat.summary == "1")
    #expect(Future<Future<Int>>(error: Oops()).flatten().summary == "oops")
  }

  @Test func anErrorMayCarryAFuture() {
    struct Retry: Error { let future: Future<Int> }
    let promise = Promise<Int>()
    #expect(promise.fail(Retry(future: Future(value: 1))) && promise.future.state == .failed)
  }

  @Test(arguments: [1, 2, 4, 99]) func closingALoopMakesItAndItsTailsImmortalAtOnce(length: Int) {
    let (loop, tails) = (
      (0..<length).map { _ in Promise<Int>() }, (0..<2).map { _ in Promise<Int>() }
    )
    tails[0].follow(tails[1].future)
    tails[1].follow(loop[0].future)
    for promise in loop + tails { promise.future.onCompletion(probe.step(())) }
    for index in loop.indices { #expect(loop[index].follow(loop[(index + 1) % length].future)) }
    #expect((loop + tails).allSatisfy { $0.future.state == .immortal })
    #expect(probe.calls.isEmpty && probe.alive == 0)
  }
}
