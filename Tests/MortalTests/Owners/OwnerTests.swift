import Foundation
import Testing

@testable import Mortal

@Suite struct OwnerTests {
  private let probe = Probe()
  private let center = NotificationCenter()
  private let name = Notification.Name("didSave")

  @Test func aLifetimeCancelsWhenItIsReleasedEndedOrItsParentIs() {
    let (source, parent) = makeSource()
    let (ended, child) = (Lifetime(), Lifetime(until: parent))
    #expect(Lifetime(until: parent).token.isCancelled && parent.registrations == 1)
    #expect(ended.token.isCancellable && child.token.isCancellable)
    ended.end()
    source.cancel()
    #expect(ended.token.isCancelled && child.token.isCancelled)
  }

  @Test func anyObjectHasOneLifetimeToken() async throws {
    let (exact, plain) = (Held(ExactOwner()), Held(PlainOwner()))
    func tokens() -> [CancelToken] {
      ([exact.value, plain.value] as [AnyObject?]).compactMap { $0.map(Lifetime.token(of:)) }
    }
    let before = tokens()
    OwnerWatch.sweep()
    #expect(tokens() == before && before.allSatisfy(\.isCancellable))
    exact.release()
    #expect(before[0].isCancelled)
    plain.release()
    try await before[1].wait()
  }

  @Test func anObserverHearsItsSenderUntilItsOwnerGoes() {
    let (owner, sender) = (Held(ExactOwner()), NSObject())
    _ = owner.value.map {
      center.observe(name, from: sender, owner: $0, reading: { $0.userInfo?["id"] as? Int ?? 0 }) {
        [probe, canary = probe.canary()] _, id in
        withExtendedLifetime(canary) { probe.record("\(id)") }
      }
    }
    center.post(name: name, object: sender, userInfo: ["id": 1])
    center.post(name: name, object: NSObject(), userInfo: ["id": 2])
    owner.release()
    #expect(probe.alive == 0)
    center.post(name: name, object: sender, userInfo: ["id": 3])
    #expect(probe.calls == ["1"])
  }

  @Test func anObserverThatIsStoppedDuringAPostIsNotCalled() {
    let (owner, observers) = (PlainOwner(), Shared<[NotificationObserver]>([]))
    for _ in 0..<10 {
      let observer = center.observe(name, owner: owner) { [probe] _ in
        probe.record("called")
        for observer in observers.value { observer.stop() }
      }
      observers.update { $0.append(observer) }
    }
    withExtendedLifetime(owner) { center.post(name: name, object: nil) }
    #expect(probe.calls.count == 1 && !observers.value.contains(where: \.isObserving))
  }

  @Test func anObserversOwnIsolationComesFirst() async throws {
    let owner = PlainOwner()
    let heard = Promise<Int>()
    let read: @Sendable (Notification) -> Int = { _ in 1 }
    center.observe(name, owner: owner, reading: read) { @MainActor _, number in
      MainActor.assertIsolated()
      heard.succeed(number)
    }
    center.post(name: name, object: nil)
    #expect(try await heard.future.value == 1)
    withExtendedLifetime(owner) {}
  }

  @Test func anActorHearsNotificationsInOrder() async throws {
    actor Inbox {
      var numbers: [Int] = []

      func add(_ number: Int) { numbers.append(number) }
    }
    let (inbox, done) = (Inbox(), Promise<[Int]>())
    center.observe(name, owner: inbox, reading: { $0.userInfo?["n"] as? Int ?? -1 }, { $0.add($1) })
    center.observe(.init("end"), owner: inbox) { done.succeed($0.numbers) }
    for number in 0..<100 { center.post(name: name, object: nil, userInfo: ["n": number]) }
    center.post(name: .init("end"), object: nil)
    #expect(try await done.future.value == Array(0..<100))
    withExtendedLifetime(inbox) {}
  }

  @MainActor @Test(arguments: [true, false])
  func aSequenceIsConsumedWithoutKeepingItsOwner(isExact: Bool) async {
    @MainActor class Badge { var counts: [Int] = [] }
    final class ExactBadge: Badge, LifetimeOwner { let lifetime = Lifetime() }
    let (stream, continuation) = AsyncStream<Int>.makeStream()
    let badge = Held<Badge>(isExact ? ExactBadge() : Badge())
    weak let watched = badge.value
    let task = badge.value.map { stream.consume(owner: $0) { $0.counts.append($1) } }
    for count in [1, 2] { continuation.yield(count) }
    await until { watched?.counts == [1, 2] }
    badge.release()
    await until { watched == nil && task?.isCancelled == true }
    #expect(watched == nil)
  }

  @Test func anErrorInADiscardedTaskIsWrittenToStandardError() async {
    let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
      let owner = ExactOwner()
      let (stream, continuation) = AsyncStream<Int>.makeStream()
      continuation.yield(1)
      stream.consume(owner: owner) { _, _ in throw Oops(description: "bad element") }
      Task<Void, any Error>(owner: owner) { _ in throw Oops(description: "bad task") }
      await until { owner.lifetime.token.registrations == 0 }
    }
    #expect(message(of: result).contains(/OwnerTests.swift:\d+: error: .*bad element\n/))
    #expect(message(of: result).contains("bad task"))
  }

  @MainActor @Test(arguments: [true, false])
  func anErrorGoesToItsHandlerOnTheCallersActor(isTheSequences: Bool) async {
    final class Log { var errors: [String] = [] }
    let log = Log()
    let owner = ExactOwner()
    let (stream, continuation) = AsyncThrowingStream<Int, any Error>.makeStream()
    if isTheSequences { continuation.finish(throwing: Oops()) } else { continuation.yield(1) }
    let task = stream.consume(owner: owner) { _, _ in
      throw Oops()
    } onError: { error in
      MainActor.assertIsolated()
      log.errors.append("\(error)")
    }
    await #expect(throws: Oops.self) { try await task.value }
    #expect(log.errors == ["oops"])
    withExtendedLifetime(owner) {}
  }

  @Test(arguments: [true, false]) func aCancellationIsAnErrorUnlessTheTaskWasCalledOff(
    isCalledOff: Bool
  ) async {
    let owner = ExactOwner()
    let task = Task<Void, any Error>(owner: owner, until: isCalledOff ? .cancelled : .never) { _ in
      throw CancellationError()
    } onError: { [probe] _ in
      probe.record("error")
    }
    await #expect(throws: CancellationError.self) { try await task.value }
    #expect(probe.calls == (isCalledOff ? [] : ["error"]))
    withExtendedLifetime(owner) {}
  }

  @Test func anActorConsumesASequenceInItsOwnIsolation() async throws {
    actor Tally {
      var total = 0

      func count(_ numbers: AsyncStream<Int>) -> Task<Void, any Error> {
        numbers.consume(owner: self) { tally, number in tally.total += number }
      }
    }
    let (tally, (stream, continuation)) = (Tally(), AsyncStream<Int>.makeStream())
    for number in 1...3 { continuation.yield(number) }
    continuation.finish()
    try await tally.count(stream).value
    #expect(await tally.total == 6)
  }

  @Test func aTaskBorrowsItsOwnerAndIsCancelledWhenThatGoes() async {
    let (owner, (promise, endless)) = (Held(ExactOwner()), makePromise())
    let task = owner.value.map {
      Task(owner: $0) { [probe] owner in
        probe.record("\(try owner().lifetime.token.state)")
        _ = try? await endless.value
        probe.record("\(Task.isCancelled)")
        _ = try owner()
      }
    }
    await until { endless.completion.registrations == 1 }
    owner.release()
    await #expect(throws: CancellationError.self) { try await task?.value }
    #expect(probe.calls == ["cancellable", "true"])
    promise.release()
  }

  @Test func aFinishedTaskLeavesNothingOnItsOwner() async throws {
    let owner = ExactOwner()
    let task = Task(owner: owner) { _ in 1 }
    #expect(try await task.value == 1)
    #expect(owner.lifetime.token.registrations == 0 && !task.isCancelled)
  }
}
