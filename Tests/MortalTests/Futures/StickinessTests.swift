import Testing

@testable import Mortal

@Suite struct StickinessTests {
  /// Not `Sendable`, so only a closure on its actor may touch it.
  private final class Model {
    var events: [Int] = []
  }

  actor Inbox {
    var events: [Int] = []

    func listen(to future: Future<Int>) { future.onSuccess { self.events.append($0) } }

    func listenWeakly(to future: Future<Int>) -> Future<Int?> {
      future.map { [weak self] value in self?.assumeIsolated { $0.events.count + value } }
    }
  }

  @MainActor @Test func mainActorCallbacksRunThereInOrder() async throws {
    let (model, (promise, future)) = (Model(), makePromise())
    for index in 0..<100 {
      future.onSuccess { _ in
        MainActor.assertIsolated()
        model.events.append(index)
      }
    }
    let last = future.map { _ in model.events.count }
    await onSmallStack { promise.succeed(1) }
    #expect(try await last.value == 100)
    #expect(model.events == Array(0..<100))
  }

  @MainActor @Test func triggeredOnItsOwnActorACallbackRunsInline() {
    let (model, promise, source) = (Model(), Promise<Int>(), CancelSource())
    promise.future.map { $0 + 1 }.onSuccess { model.events.append($0) }
    source.token.onCancel { model.events.append(0) }
    promise.succeed(1)
    source.cancel()
    Future(value: 3).onSuccess { model.events.append($0) }
    #expect(model.events == [2, 0, 3])
  }

  @MainActor @Test func aQueuedCallbackChecksItsGuardAgain() async throws {
    let (model, (promise, future), (source, token)) = (Model(), makePromise(), makeSource())
    future.onSuccess(unless: token) { model.events.append($0) }
    let derived = future.map(unless: token) { model.events.append($0) }
    let last = future.map { $0 }
    // This helper is not isolated, so the callbacks are queued, and cannot run until we suspend.
    promise.succeed(1)
    #expect(future.state == .succeeded && model.events.isEmpty)
    source.cancel()
    _ = try await last.value
    #expect(model.events.isEmpty && derived.isCancelled)
  }

  @MainActor @Test(arguments: [true, false])
  func callbacksThatEachCancelTheirSharedGuardRunOnce(fromMain: Bool) async throws {
    let (model, trigger, shared) = (Model(), CancelSource(), CancelSource())
    for index in 0..<5 {
      trigger.token.onCancel(unless: shared.token) {
        model.events.append(index)
        shared.cancel()
      }
    }
    let done = Promise<Void>()
    trigger.token.onCancel { done.succeed() }
    if fromMain { trigger.cancel() } else { await onSmallStack { trigger.cancel() } }
    try await done.future.value
    #expect(model.events == [0])
  }

  @MainActor @Test func internalLinksNeverHop() {
    let ((source, token), (promise, future)) = (makeSource(), makePromise())
    let (child, follower) = (CancelSource(until: token), Promise<Int>())
    follower.follow(future)
    let passedThrough = follower.future.map { $0 + 1 }
    source.cancel()
    promise.fail()
    #expect(child.token.isCancelled && passedThrough.summary == "oops")
  }

  @Test func anyActorIsStickyEvenForAWeakClosure() async throws {
    let (inbox, (promise, future)) = (Inbox(), makePromise())
    await inbox.listen(to: future)
    let seen = await inbox.listenWeakly(to: future)
    promise.succeed(10)
    #expect(try await seen.value == 11)
    #expect(await inbox.events == [10])
  }

  @Test func callbacksThatOutliveTheirActorStillRunOneAtATime() async throws {
    actor Store {
      private let model = Model()

      func count(_ futures: [Future<Int>]) -> [Future<Int>] {
        futures.map { future in
          future.map { [model] value in
            model.events.append(value)
            return model.events.count
          }
        }
      }
    }
    let inputs = (0..<2000).map { _ in makePromise() }
    let counts = await Store().count(inputs.map(\.future))
    race(
      { for input in inputs.prefix(1000) { input.promise.succeed(1) } },
      { for input in inputs.suffix(1000) { input.promise.succeed(2) } })
    #expect(try await Future.allSucceeded(counts).value.sorted() == Array(1...2000))
  }

  @Test func aClosuresOwnIsolationComesFirst() async throws {
    let future = Future(value: 1).map { @MainActor value in
      MainActor.assertIsolated()
      return value + 1
    }
    #expect(try await future.value == 2)
  }
}
