import MortalTesting
import Testing

@testable import Mortal

/// A callback is released as soon as it can no longer run, though its future may still be
/// cancelled.
@Suite struct ReleaseTests {
  typealias Link = @Sendable (Future<Int>, _ lifetime: CancelToken) -> Future<Int>

  private static let links: [String: Link] = [
    "none": { future, _ in future },
    "map": { future, _ in future.map { $0 }.map { $0 } },
    "guarded map": { future, lifetime in future.map(unless: lifetime) { $0 } },
    "flatMap": { future, _ in future.flatMap { Future(value: $0) } },
    "inside flatMap": { future, _ in Future(value: 0).flatMap { _ in future } },
    "flatten": { future, _ in Future(value: future).flatten() },
    "guarded recover": { future, lifetime in future.recover(unless: lifetime) { _ in 0 } },
    "guarded transform": { future, lifetime in future.transform(unless: lifetime) { _ in 0 } },
    "unless": { future, lifetime in future.unless(lifetime) },
    "follow": { future, _ in
      let promise = Promise<Int>()
      promise.follow(future)
      return promise.future
    },
    "allSucceeded": { future, _ in Future.allSucceeded([Future(value: 1), future]).map(\.count) },
    "allSettled": { future, lifetime in
      Future.allSettled([future, Future(value: 1)], unless: lifetime).map(\.count)
    },
    "inCompletionOrder": { future, _ in Future.inCompletionOrder([future, Future(value: 1)])[1] },
    "race": { future, lifetime in Future.race([{ _ in future }, { _ in .never }], until: lifetime)
    },
    "waitForAnswer": { future, _ in
      Future.waitForAnswer(cancellingAfter: .seconds(3600)) { _ in future }
    },
  ]

  private let probe = Probe()

  @Test(arguments: links.keys.sorted(), [true, false])
  func onlyWhatACancellationRunsOutlastsADroppedPromise(link: String, dropsFirst: Bool) throws {
    let lifetime = Lifetime()
    let (promise, download) = makePromise(until: lifetime.token)
    if dropsFirst { promise.release() }
    let derive = try #require(Self.links[link])
    let future = derive(download, lifetime.token)
    future.onSuccess(probe.step(()))
    future.onFailure(unless: lifetime.token, probe.step(()))
    future.onCompletion(unless: lifetime.token, probe.step(()))
    future.completion.onCancel(unless: lifetime.token, probe.action())
    _ = future.map(probe.step(0))
    _ = future.flatMap(probe.step(Future(value: 0)))
    _ = future.recover(unless: lifetime.token, probe.step(0))
    future.onFailure { [probe] _ in probe.record("heard") }
    #expect(probe.alive == (dropsFirst ? 0 : 7))

    promise.release()
    #expect(probe.alive == 0)
    #expect(probe.calls.isEmpty)
    lifetime.end()
    #expect(probe.calls == ["heard"])
  }

  @Test func aConsumerThatCapturesItselfIsFreedWhenItsProducerGivesUp() {
    final class Profile: LifetimeOwner, Sendable {
      let lifetime = Lifetime()
      let name = Shared(0)
    }
    let profile = Held(Profile())
    weak let watched = profile.value
    let (promise, download) = makePromise(until: watched?.lifetime.token ?? .never)
    download.onSuccess { [profile = profile.value] name in profile?.name.update { $0 = name } }
    profile.release()
    #expect(watched != nil)
    promise.release()
    #expect(watched == nil)
    #expect(download.isCancelled)
  }

  @Test func aValueThatACancellationCanBringIsStillDelivered() {
    let lifetime = Lifetime()
    Promise<Int>(until: lifetime.token).future.recover { _ in 7 }.onSuccess(probe.step(()))
    #expect(probe.alive == 1)
    lifetime.end()
    #expect(probe.calls == ["7"])
  }

  @Test func aTokenWhoseOwnSourceIsGoneCannotBeatItsParent() {
    let lifetime = Lifetime()
    let (child, token) = makeSource(until: lifetime.token)
    token.onCancel(unless: lifetime.token, probe.action())
    Promise<Int>(until: token).future.onFailure(unless: lifetime.token, probe.step(()))
    lifetime.token.onCancel(unless: lifetime.token, probe.action())
    #expect(probe.alive == 2)
    child.release()
    #expect(probe.alive == 0)
    withExtendedLifetime(lifetime) {}
  }

  @Test func oneInputRulesOutTheSuccessOfAll() {
    let (promise, slow) = makePromise()
    let all = Future.allSucceeded([slow, Future(error: Oops())])
    all.onSuccess(probe.step(()))
    #expect(probe.alive == 0)
    #expect(all.state == .pending)
    promise.release()
  }

  @Test func aTimeoutAndADelayKeepOnlyWhatTheyCanStillCall() {
    let (source, token) = makeSource()
    let hour = Duration.seconds(3600)
    Future.withTimeout(hour, unless: token) { Promise<Int>(until: $0).future }
      .onSuccess(probe.step(()))
    Future.delayed(1, by: hour, unless: token).onFailure(unless: token, probe.step(()))
    #expect(probe.alive == 0)
    source.cancel()
  }

  @Test func aRaceWhoseRunnersAllGiveUpEnds() {
    let race = Future.race([{ Promise<Int>(until: $0).future }, { Promise<Int>(until: $0).future }])
    #expect(race.state == .immortal)
  }

  @Test func aRegistrationDoesNotKeepItsActor() async throws {
    let (promise, future) = makePromise()
    var seen: Future<Int?>?
    await expectNoLeaks {
      seen = await trackForLeaks(StickinessTests.Inbox()).listenWeakly(to: future)
    }
    promise.succeed(1)
    #expect(try await seen?.value == .some(nil))
  }
}
