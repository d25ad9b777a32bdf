import Testing

@testable import Mortal

/// A million links on a 256 KiB stack, or in a debug build enough to overflow that by recursing.
@Suite(.serialized) struct DepthTests {
  /// A frame takes at least 16 bytes, so the stack has room for 16,384 at most.
  private static let length = _isDebugAssertConfiguration() ? 17_000 : 1_000_000

  enum Ending: String, CaseIterable {
    case succeeded, failed, immortal
  }

  private func check(
    _ ending: Ending, linking link: @escaping @Sendable (Future<Int>) -> Future<Int>
  ) async {
    let state = Shared("")
    await onSmallStack {
      let (promise, first) = makePromise()
      var last = first
      for _ in 0..<Self.length { last = link(last) }
      if ending == .succeeded { promise.succeed(0) } else if ending == .failed { promise.fail() }
      promise.release()
      state.update { [last] in $0 = "\(last.state)" }
    }
    #expect(state.value == ending.rawValue)
  }

  @Test(arguments: Ending.allCases) func maps(ending: Ending) async {
    await check(ending) { $0.map { $0 + 1 } }
  }

  @Test(arguments: Ending.allCases) func followers(ending: Ending) async {
    await check(ending) { previous in
      let promise = Promise<Int>()
      promise.follow(previous)
      return promise.future
    }
  }

  @Test(arguments: Ending.allCases) func callbacksThatCaptureTheNextPromise(ending: Ending) async {
    await check(ending) { previous in
      let promise = Promise<Int>()
      previous.onCompletion { result in
        do { promise.succeed(try result.get()) } catch { promise.fail(error) }
      }
      return promise.future
    }
  }

  @Test(arguments: [true, false], ["child", "callback", "lifetime"])
  func tokens(cancels: Bool, link: String) async {
    let state = Shared(CancelToken.State.cancellable)
    await onSmallStack {
      let (source, first) = makeSource()
      var last = first
      for _ in 0..<Self.length {
        if link == "lifetime" {
          let next = Lifetime()
          last.onCancel { withExtendedLifetime(next) {} }
          last = next.token
        } else {
          let next = CancelSource(until: link == "child" ? last : .never)
          if link == "callback" { last.onCancel { next.cancel() } }
          last = next.token
        }
      }
      if cancels { source.cancel() } else { source.release() }
      state.update { [last] in $0 = last.state }
    }
    #expect(state.value == (cancels || link == "lifetime" ? .cancelled : .immortal))
  }

  @Test func promisesThatAreEachBoundedByTheOneBefore() async {
    await check(.failed) { Promise<Int>(until: $0.completion).future }
  }

  @Test func aLoopWrittenAsRecursionOverReadyFutures() async {
    @Sendable func countDown(from number: Int) -> Future<Int> {
      number == 0 ? Future(value: 0) : Future(value: number - 1).flatMap(countDown)
    }
    let summary = Shared("")
    await onSmallStack {
      let result = countDown(from: Self.length).summary
      summary.update { $0 = result }
    }
    #expect(summary.value == "0")
  }

  @Test func aDroppedPromiseReleasesEveryClosureOfAChain() async {
    let probe = Probe()
    await onSmallStack {
      let lifetime = Lifetime()
      let (promise, first) = makePromise(until: lifetime.token)
      var last = first
      for _ in 0..<Self.length { last = last.map { $0 + 1 } }
      last.onSuccess(probe.step(()))
      promise.release()
      probe.record("\(probe.alive) alive")
      lifetime.end()
      probe.record(last.summary)
    }
    #expect(probe.calls == ["0 alive", "cancelled"])
  }

  /// Each round follows a derived future, so a search for a loop must not walk the earlier rounds.
  @Test func aLoopWrittenAsRecursionOverLaterFutures() async {
    let next = Shared<Promise<Void>?>(nil)
    @Sendable func countDown(from number: Int) -> Future<Int> {
      guard number > 0 else { return Future(value: 0) }
      let promise = Promise<Void>()
      next.update { $0 = promise }
      return promise.future.flatMap { countDown(from: number - 1) }
    }
    let summary = Shared("")
    await onSmallStack {
      let result = countDown(from: Self.length)
      while let promise = next.update({ $0.take() }) { promise.succeed() }
      summary.update { $0 = result.summary }
    }
    #expect(summary.value == "0")
  }

  @Test(arguments: [true, false]) func oneTokenEndsManyAbandonedInputs(cancels: Bool) {
    let (source, token) = makeSource()
    let all = Future.allSettled((0..<20_000).map { _ in Promise<Int>(until: token).future })
    if cancels { source.cancel() } else { source.release() }
    #expect(all.state == (cancels ? .succeeded : .immortal))
  }

  @Test func aLoopOfFollowers() async {
    let state = Shared(FutureState.pending)
    await onSmallStack {
      let promises = (0..<Self.length).map { _ in Promise<Int>() }
      for index in promises.indices {
        promises[index].follow(promises[(index + 1) % Self.length].future)
      }
      state.update { $0 = promises[Self.length / 2].future.state }
    }
    #expect(state.value == .immortal)
  }
}
