import Foundation
import MortalTesting
import Testing

@testable import Mortal

@Suite(.timeLimit(.minutes(5))) struct OwnerTests {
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
    var task: Task<Void, any Error>?
    await expectNoLeaks {
      let badge = trackForLeaks(isExact ? ExactBadge() : Badge())
      task = stream.consume(owner: badge) { $0.counts.append($1) }
      for count in [1, 2] { continuation.yield(count) }
      await until { badge.counts == [1, 2] }
    }
    _ = await task?.result
    #expect(task?.isCancelled == true)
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
