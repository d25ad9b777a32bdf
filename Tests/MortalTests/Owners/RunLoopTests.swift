import Foundation
import Testing

@testable import Mortal

/// Owners that are not `Sendable`. Each test has a thread of its own, with that thread's run loop.
@Suite struct RunLoopTests {
  /// Notes each call and its own release, and whether that came on the thread that made it.
  private final class Interactor {
    private let probe: Probe
    private let thread = Thread.current

    init(_ probe: Probe) { self.probe = probe }

    deinit { note("freed") }

    func note(_ event: String) {
      probe.record(Thread.current === thread ? event : "\(event) on the wrong thread")
    }
  }

  private let probe = Probe()
  private let clock = ManualClock()
  private let name = Notification.Name("didSave")

  /// Runs the run loop for as long as it has anything to wait for, or until a condition holds.
  private func runLoop(until isDone: () -> Bool = { false }) {
    while !isDone(), RunLoop.current.run(mode: .default, before: .distantFuture) {}
  }

  private func onAnotherThread(_ body: @escaping @Sendable () -> Void) {
    let isDone = DispatchSemaphore(value: 0)
    Thread.detachNewThread {
      body()
      isDone.signal()
    }
    isDone.wait()
  }

  @Test func aPlainInteractorIsCalledOnItsRunLoopAndFreed() async {
    await onSmallStack {
      var interactor = Optional(Interactor(probe))
      _ = interactor.map {
        WeakTimer.repeating(every: .seconds(15), clock: clock, on: .current, owner: $0) {
          [canary = probe.canary()] in
          $0.note("tick")
          withExtendedLifetime(canary) {}
        }
      }
      for count in 1...2 {
        clock.advance(by: .seconds(15))
        runLoop { probe.calls.count == count }
      }
      interactor = nil
      runLoop()
    }
    #expect(probe.calls == ["tick", "tick", "freed"])
    #expect(probe.alive == 0)
  }

  @Test func aTimerKeepsItsRunLoopRunningUntilItHasTicked() async {
    await onSmallStack {
      let interactor = Interactor(probe)
      WeakTimer.once(after: .milliseconds(1), on: .current, owner: interactor) { $0.note("tick") }
      runLoop()
      interactor.note("returned")
    }
    #expect(probe.calls == ["tick", "returned", "freed"])
  }

  @Test func aTimerEndsWithItsThread() async {
    let timer = Shared<WeakTimer?>(nil)
    await onSmallStack {
      let started = WeakTimer.repeating(every: .seconds(3600), on: .current, owner: probe) {
        [canary = probe.canary()] _ in withExtendedLifetime(canary) {}
      }
      timer.update { $0 = started }
    }
    await until { probe.alive == 0 }
    #expect(timer.value?.isRunning == false)
  }

  @Test func anObserverHearsEveryThreadOnItsOwnInOrder() async {
    let center = NotificationCenter()
    await onSmallStack {
      let interactor = Interactor(probe)
      let observer = center.observe(
        name, on: .current, owner: interactor, reading: { $0.userInfo?["n"] as? Int ?? 0 },
        { $0.note("\($1)") })
      center.post(name: name, object: nil, userInfo: ["n": 1])
      onAnotherThread {
        for n in 2...3 { center.post(name: name, object: nil, userInfo: ["n": n]) }
      }
      interactor.note("posted")
      runLoop { probe.calls.count == 4 }
      onAnotherThread { center.post(name: name, object: nil, userInfo: ["n": 4]) }
      observer.stop()
      runLoop()
      interactor.note("stopped")
    }
    #expect(probe.calls == ["1", "posted", "2", "3", "stopped", "freed"])
  }

  @Test func anObserverEndsWithAPlainOwner() async {
    let center = NotificationCenter()
    await onSmallStack {
      center.observe(name, on: .current, owner: Interactor(probe), probe.step(()))
      runLoop()
    }
    #expect(probe.calls == ["freed"])
    #expect(probe.alive == 0)
  }

  @Test(arguments: [
    ("succeed", ["success", "completion", "cancel"]),
    ("fail", ["failure", "completion", "cancel"]),
    ("release", []),
  ])
  func callbacksAreCalledAndReleasedOnTheirRunLoop(move: String, calls: [String]) async {
    let (promise, future) = makePromise()
    await onSmallStack {
      do {
        let interactor = Interactor(probe)
        future.onSuccess(on: .current) { _ in interactor.note("success") }
        future.onFailure(on: .current) { _ in interactor.note("failure") }
        future.onCompletion(on: .current) { _ in interactor.note("completion") }
        future.completion.onCancel(on: .current) { interactor.note("cancel") }
      }
      onAnotherThread {
        if move == "succeed" { promise.succeed(1) }
        if move == "fail" { promise.fail() }
        promise.release()
      }
      probe.record("settled")
      runLoop()
    }
    #expect(probe.calls == ["settled"] + calls + ["freed"])
  }

  @Test func aQueuedCallbackChecksItsGuardAgain() async {
    let (promise, future) = makePromise()
    let (source, token) = makeSource()
    await onSmallStack {
      future.onSuccess(on: .current, unless: token, probe.step(()))
      onAnotherThread { promise.succeed(1) }
      source.cancel()
      runLoop()
    }
    #expect(probe.calls.isEmpty)
    #expect(probe.alive == 0)
  }

  @Test func anotherThreadsRunLoopIsAProgrammersError() async {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
      await onSmallStack { Future(value: 1).onSuccess(on: .main) { _ in } }
    }
    #expect(message(of: result).contains("calling thread's own"))
  }
}
