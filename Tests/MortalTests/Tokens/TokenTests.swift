import Testing

@testable import Mortal

@Suite struct TokenTests {
  private let probe = Probe()

  @Test func theConstantsAndQueriesAgreeWithTheStates() {
    let (source, live) = makeSource()
    let tokens = [live, .cancelled, .never]
    #expect(tokens.map(\.state) == [.cancellable, .cancelled, .immortal])
    #expect(tokens.map(\.isCancellable) == [true, false, false])
    #expect(tokens.map(\.isCancelled) == [false, true, false])
    #expect(Set(tokens + [.cancelled, .never]).count == 3)
    #expect("\(live) \(source.value!)" == "CancelToken(cancellable) CancelSource(cancellable)")
  }

  @Test func onlyTheFirstCancelCountsAndReleaseAfterItChangesNothing() {
    let (source, token) = makeSource()
    token.onCancel(probe.action())
    #expect([source.value?.cancel(), source.value?.cancel()] == [true, false])
    #expect(probe.calls == ["called"] && probe.alive == 0)
    source.release()
    #expect(token.state == .cancelled)
  }

  @Test func aSettledTokenRunsOrDropsACallbackAtOnce() {
    CancelToken.cancelled.onCancel(probe.action("cancelled"))
    CancelToken.never.onCancel(probe.action("immortal"))
    #expect(probe.calls == ["cancelled"] && probe.alive == 0)
  }

  @Test func aCycleThroughATokenEndsWithItsSource() {
    final class Consumer: Sendable {
      let token: CancelToken
      let canary: Probe.Canary

      init(token: CancelToken, canary: Probe.Canary) {
        (self.token, self.canary) = (token, canary)
        token.onCancel { withExtendedLifetime(self) {} }
      }
    }
    let (source, token) = makeSource()
    _ = Consumer(token: token, canary: probe.canary())
    #expect(probe.alive == 1)
    source.release()
    #expect(token.state == .immortal && probe.alive == 0)
  }

  @Test func guardedAndPlainCallbacksRunInOneOrder() {
    let ((source, token), (other, live)) = (makeSource(), makeSource())
    let (child, childToken) = makeSource(until: token)
    childToken.onCancel(probe.action("child"))
    token.onCancel(unless: live, probe.action("guarded"))
    token.onCancel(probe.action("plain"))
    token.onCancel(unless: live, probe.action("last"))
    source.cancel()
    #expect(probe.calls == ["child", "guarded", "plain", "last"])
    withExtendedLifetime((other, child)) {}
  }

  @Test func aCallbackSeesTheNewStateAndMayReenter() {
    let ((source, token), (inner, innerToken)) = (makeSource(), makeSource())
    innerToken.onCancel(probe.action("inner"))
    token.onCancel { [probe] in
      probe.record("\(token.state) \(source.value?.cancel() ?? true)")
      token.onCancel(probe.action("late"))
      inner.cancel()
      source.release()
      probe.record("done")
    }
    source.cancel()
    #expect(probe.calls == ["cancelled false", "late", "inner", "done"])
  }

  /// Each letter is an event: `r` registers, `c` and `i` cancel and release the receiver's source,
  /// and `C` and `I` the guard's.
  @Test(arguments: [
    ("Ccr", 0), ("cCr", 0), ("Crc", 0), ("Irc", 1), ("cr", 1), ("rc", 1), ("rcC", 1), ("rC", 0),
    ("rCc", 0), ("ri", 0), ("ir", 0), ("riC", 0), ("rIc", 1), ("rIi", 0),
  ])
  func aGuardedCallbackRunsOnlyIfItsTokenCancelsFirstAndLeavesNoTrace(events: String, calls: Int) {
    let ((source, token), (guardSource, guardToken)) = (makeSource(), makeSource())
    for event in events {
      switch event {
      case "r": token.onCancel(unless: guardToken, probe.action())
      case "c": source.cancel()
      case "i": source.release()
      case "C": guardSource.cancel()
      default: guardSource.release()
      }
    }
    #expect(probe.calls.count == calls && probe.alive == 0)
    #expect(token.registrations == 0 && guardToken.registrations == 0)
    withExtendedLifetime((source, guardSource)) {}
  }

  @Test func aTokenThatGuardsItselfNeverCalls() {
    let (source, token) = makeSource()
    token.onCancel(unless: token, probe.action())
    source.cancel()
    token.onCancel(unless: token, probe.action())
    #expect(probe.calls.isEmpty && probe.alive == 0)
  }

  @Test(arguments: [true, false], [true, false])
  func ofTwoTokensThatGuardEachOtherOnlyTheFirstToCancelCalls(first: Bool, second: Bool) {
    let (left, right) = (makeSource(), makeSource())
    left.token.onCancel(unless: right.token, probe.action("left"))
    right.token.onCancel(unless: left.token, probe.action("right"))
    if first { left.source.cancel() } else { left.source.release() }
    if second { right.source.cancel() } else { right.source.release() }
    #expect(probe.calls == (first ? ["left"] : second ? ["right"] : []))
    #expect(probe.alive == 0)
  }

  @Test func aChildCancelsWithItsParentOrAloneAndIsThenForgotten() {
    let (parent, token) = makeSource()
    for _ in 0..<1000 { CancelSource(until: token).cancel() }
    #expect(token.isCancellable && token.registrations == 0)

    let orphan = CancelSource(until: token).token
    #expect(orphan.isCancellable)
    parent.cancel()
    #expect(orphan.isCancelled && CancelSource(until: token).token.isCancelled)
  }

  @Test func aChildIsImmortalOnceNeitherItNorItsParentCanCancel() {
    let (parent, token) = makeSource()
    let (held, released) = (makeSource(until: token), makeSource(until: token))
    released.source.release()
    parent.release()
    #expect([held.token.state, released.token.state] == [.cancellable, .immortal])
    held.source.release()
    #expect(held.token.state == .immortal)
  }

  @Test(arguments: [true, false], [true, false])
  func eitherAndBothFollowTheirInputs(firstCancels: Bool, secondCancels: Bool) {
    let (first, second) = (makeSource(), makeSource())
    let either = CancelToken.either(first.token, second.token)
    let both = CancelToken.both(first.token, second.token)
    if firstCancels { first.source.cancel() } else { first.source.release() }
    #expect(
      [either.state, both.state]
        == (firstCancels ? [.cancelled, .cancellable] : [.cancellable, .immortal]))
    #expect(second.token.registrations == 1)
    if secondCancels { second.source.cancel() } else { second.source.release() }
    #expect(either.state == (firstCancels || secondCancels ? .cancelled : .immortal))
    #expect(both.state == (firstCancels && secondCancels ? .cancelled : .immortal))
  }

  @Test func eitherAndBothReturnAnInputThatDecides() {
    let (source, live) = makeSource()
    let rows: [(other: CancelToken, either: CancelToken, both: CancelToken)] = [
      (live, live, live), (.cancelled, .cancelled, live), (.never, live, .never),
    ]
    for (other, either, both) in rows {
      #expect([CancelToken.either(live, other), .either(other, live)] == [either, either])
      #expect([CancelToken.both(live, other), .both(other, live)] == [both, both])
    }
    source.release()
  }
}
