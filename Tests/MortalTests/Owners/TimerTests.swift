import Foundation
import MortalTesting
import Testing

@testable import Mortal

@Suite struct TimerTests {
  private let clock = ManualClock()
  private let probe = Probe()

  @Test func ticksKeepToTheScheduleAndSkipWhatWasMissed() async {
    let owner = PlainOwner()
    let timer = WeakTimer.repeating(
      every: .seconds(10), tolerance: .seconds(1), clock: clock, owner: owner
    ) {
      [probe, clock] _ in
      probe.record("\(clock.now.offset.components.seconds)")
      clock.advance(by: .seconds(3))
    }
    for (step, nextDeadline) in [(9, 10), (1, 20), (9, 30), (42, 80)] {
      clock.advance(by: .seconds(step))
      await until { clock.sleepers.map(\.deadline.offset) == [.seconds(nextDeadline)] }
    }
    #expect(probe.calls == ["10", "22", "67"])
    #expect(timer.isRunning && clock.sleepers.map(\.tolerance) == [.seconds(1)])
    withExtendedLifetime(owner) { timer.stop() }
  }

  @Test(arguments: [5, 0, -5]) func aOneShotTimerTicksOnceAndReleasesItsClosure(delay: Int) async {
    let owner = PlainOwner()
    let timer = WeakTimer.once(after: .seconds(delay), clock: clock, owner: owner, probe.step(()))
    clock.advance(by: .seconds(max(delay, 0)))
    await until { probe.alive == 0 }
    #expect(probe.calls.count == 1 && !timer.isRunning)
    withExtendedLifetime(owner) {}
  }

  @Test(arguments: ["stop", "token", "owner"]) func endingATimerReleasesItsClosureAtOnce(
    way: String
  ) async {
    let (owner, (source, token)) = (Held(ExactOwner()), makeSource())
    let timer = owner.value.map {
      WeakTimer.repeating(every: .seconds(1), clock: clock, owner: $0, until: token, probe.step(()))
    }
    await clock.expectSleepers(1)
    switch way {
    case "stop": timer?.stop()
    case "token": source.cancel()
    default: owner.release()
    }
    #expect(probe.alive == 0 && timer?.isRunning == false)
    #expect(token.registrations == 0 && owner.value?.lifetime.token.registrations ?? 0 == 0)
    await clock.expectSleepers(0)
  }

  @Test(arguments: [true, false]) func aTimerWhoseOwnerIsGoneNeverTicks(isDue: Bool) async {
    await expectNoLeaks {
      let owner = trackForLeaks(PlainOwner())
      WeakTimer.repeating(every: .seconds(1), clock: clock, owner: owner, probe.step(()))
    }
    if isDue { clock.advance(by: .seconds(1)) } else { OwnerWatch.sweep() }
    await until { probe.alive == 0 }
    #expect(probe.calls.isEmpty)
  }

  @Test func aTimerTicksOnItsOwningActorAndMayStopItself() async {
    actor Poller {
      var polls = 0
      var timer: WeakTimer?

      func start(on clock: ManualClock, then done: Promise<Int>) {
        timer = WeakTimer.repeating(every: .seconds(1), clock: clock, owner: self) { poller in
          poller.assertIsolated()
          poller.polls += 1
          poller.timer?.stop()
          done.succeed(poller.polls)
        }
      }
    }
    let (poller, done) = (Poller(), Promise<Int>())
    await poller.start(on: clock, then: done)
    clock.advance(by: .seconds(1))
    #expect((try? await done.future.value) == 1)
    #expect(await poller.timer?.isRunning == false)
  }

  @MainActor final class WallInteractor {
    var fetches = 0
    private var timer: Timer?

    func syncByFoundation() -> Timer? {
      timer = Timer(timeInterval: 15, repeats: true) { _ in
        MainActor.assumeIsolated { self.fetches += 1 }
      }
      return timer
    }

    func sync(on clock: ManualClock) {
      WeakTimer.repeating(every: .seconds(15), clock: clock, owner: self) { $0.fetches += 1 }
    }

    func forgetTimer() { timer = nil }
  }

  @MainActor @Test func foundationsTimerKeepsAnInteractorAndAWeakOneDoesNot() async {
    var leaking: WallInteractor? = WallInteractor()
    weak let watched = leaking
    let timer = leaking?.syncByFoundation()
    leaking?.forgetTimer()
    leaking = nil
    #expect(watched != nil)
    timer?.invalidate()

    let cured = Held(WallInteractor())
    weak let watchedCure = cured.value
    watchedCure?.sync(on: clock)
    clock.advance(by: .seconds(15))
    await until { watchedCure?.fetches == 1 }
    cured.release()
    await until { watchedCure == nil }
  }

  @Test func theStandardClocksQueueRingsWhatIsDueAndNothingElse() async throws {
    let (owner, done) = (PlainOwner(), (0..<50).map { _ in Promise<Void>() })
    let distant = (0..<200).map {
      WeakTimer.once(after: .seconds(1000 + $0 * 7919 % 200), owner: owner, probe.step(()))
    }
    for (index, promise) in done.enumerated() {
      distant[index * 3].stop()
      WeakTimer.once(after: .nanoseconds(index * 37 % 50), owner: owner) { _ in promise.succeed() }
    }
    _ = try await Future.allSucceeded(done.map(\.future)).value
    #expect(probe.calls.isEmpty && distant.count(where: \.isRunning) == 150)
    withExtendedLifetime(owner) { for timer in distant { timer.stop() } }
    #expect(probe.alive == 0)
  }

  @Test func anIntervalThatIsNotPositiveIsAProgrammersError() async {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
      WeakTimer.repeating(every: .zero, owner: PlainOwner()) { _ in }
    }
    #expect(message(of: result).contains("must be positive"))
  }
}
