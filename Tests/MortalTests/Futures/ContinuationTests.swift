import Testing

@testable import Mortal

@Suite struct ContinuationTests {
  private let probe = Probe()

  /// Registers all three observers and all six continuations.
  private func continuations(of future: Future<Int>, unless token: CancelToken = .never) -> [Future<
    Int
  >] {
    future.onSuccess(unless: token, probe.step(()))
    future.onFailure(unless: token, probe.step(()))
    future.onCompletion(unless: token, probe.step(()))
    return [
      future.map(unless: token, probe.step(2)),
      future.flatMap(unless: token, probe.step(Future(value: 3))),
      future.recover(unless: token, probe.step(4)),
      future.flatRecover(unless: token, probe.step(Future(value: 5))),
      future.transform(unless: token, probe.step(6)),
      future.flatTransform(unless: token, probe.step(Future(value: 7))), future.unless(token),
    ]
  }

  @Test(arguments: [true, false], [true, false])
  func eachRunsForItsOwnOutcomeAndPassesTheOtherThrough(succeeds: Bool, settlesFirst: Bool) {
    let ((promise, future), (source, token)) = (makePromise(), makeSource())
    func settle() { if succeeds { promise.succeed(1) } else { promise.fail() } }
    if settlesFirst { settle() }
    let derived = continuations(of: future, unless: token)
    #expect(settlesFirst || probe.calls.isEmpty)
    settle()

    let (plain, result) = succeeds ? ("1", "success(1)") : ("oops", "failure(oops)")
    #expect(probe.calls == [plain, result, plain, plain, result, result])
    #expect(
      derived.map(\.summary)
        == (succeeds
          ? ["2", "3", "1", "1", "6", "7", "1"] : ["oops", "oops", "4", "5", "6", "7", "oops"]))
    #expect(probe.alive == 0 && token.registrations == 0)
    source.release()
  }

  @Test func aBodyFailsByThrowingOrByReturningAFailure() {
    let one = Future(value: 1)
    #expect(one.map { _ -> Int in throw Oops() }.summary == "oops")
    #expect(one.flatMap { _ -> Future<Int> in throw Oops() }.summary == "oops")
    #expect(one.flatMap { _ in Future<Int>.timedOut }.summary == "timed out")
    #expect(Future<Bool>.cancelled.recover { $0 is CancellationError }.summary == "true")
  }

  @Test func aCancelledGuardBeatsACompleteFuture() {
    let derived = [Future(value: 1), Future(error: Oops())].flatMap {
      continuations(of: $0, unless: .cancelled)
    }
    #expect(derived.allSatisfy { $0.isCancelled })
    #expect(probe.calls.isEmpty && probe.alive == 0)
  }

  @Test func aGuardThatCancelsFirstReleasesTheBodyAndSparesTheFuture() {
    let ((promise, future), (source, token)) = (makePromise(), makeSource())
    let derived = continuations(of: future, unless: token)
    source.cancel()
    #expect(derived.allSatisfy { $0.isCancelled })
    #expect(probe.alive == 0 && future.state == .pending && future.completion.registrations == 0)
    promise.succeed(1)
    #expect(probe.calls.isEmpty)
  }

  @Test func aGuardThatTurnsImmortalLeavesTheWorkInPlace() {
    let ((promise, future), (source, token)) = (makePromise(), makeSource())
    let derived = continuations(of: future, unless: token)
    source.release()
    promise.succeed(1)
    #expect(derived.map(\.summary) == ["2", "3", "1", "1", "6", "7", "1"])
  }

  @Test func aGuardMattersUntilTheBodyHasReturned() {
    let ((promise, inner), (source, token)) = (makePromise(), makeSource())
    let returned = Future(value: 0).flatMap(unless: token) { _ in inner }
    let interrupted = Future(value: 0).map(unless: token) { _ in source.cancel() }
    promise.succeed(1)
    #expect([returned.summary, interrupted.summary] == ["1", "cancelled"])
  }

  @Test(arguments: [true, false]) func underALiveGuardImmortalityWaitsForTheGuard(cancels: Bool) {
    let ((promise, future), (source, token)) = (makePromise(), makeSource())
    let derived = continuations(of: future, unless: token)
    promise.release()
    #expect(probe.alive == 0 && derived.allSatisfy { $0.state == .pending })
    if cancels { source.cancel() } else { source.release() }
    #expect(derived.allSatisfy { $0.summary == (cancels ? "cancelled" : "immortal") })
  }

  @Test func anImmortalGuardMirrorsAFutureAsItself() {
    let future = Future(value: 1)
    #expect(future.unless(.never) == future)
  }
}
