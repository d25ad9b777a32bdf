import Testing

@testable import Mortal

@Suite struct CollectionTests {
  private let inputs = (0..<3).map { _ in makePromise() }

  private var futures: [Future<Int>] { inputs.map(\.future) }

  @Test func allSettledAndAllSucceededWaitForEveryInputAndKeepTheirOrder() throws {
    let (settled, succeeded) = (Future.allSettled(futures), Future.allSucceeded(futures))
    inputs[2].promise.fail("third")
    inputs[0].promise.fail("first")
    #expect([settled.state, succeeded.state] == [.pending, .pending])
    inputs[1].promise.succeed(1)
    #expect(
      try settled.result?.get().map { "\($0)" } == [
        "failure(first)", "success(1)", "failure(third)",
      ])
    #expect(succeeded.summary == "input 0 failed: first; input 2 failed: third")
  }

  @Test func completeOrEmptyInputSucceedsAtOnce() {
    #expect(
      Future<Int?>.allSucceeded([Future(value: 2), Future(value: nil)]).summary
        == "[Optional(2), nil]")
    #expect(
      Future<Int>.allSucceeded([]).summary == "[]" && Future<Int>.allSettled([]).summary == "[]")
    #expect(Future<Int>.inCompletionOrder([]).isEmpty)
  }

  @Test func aGuardCancelsThemAndDetachesThemFromTheirInputs() {
    let (source, token) = makeSource()
    let (settled, succeeded) = (
      Future.allSettled(futures, unless: token), Future.allSucceeded(futures, unless: token)
    )
    let ordered = Future.inCompletionOrder(futures, unless: token)
    inputs[1].promise.succeed(1)
    source.cancel()
    #expect(settled.isCancelled && succeeded.isCancelled)
    #expect(ordered.map(\.summary) == ["1", "cancelled", "cancelled"])
    #expect(futures.allSatisfy { $0.completion.registrations == 0 })
    #expect(Future<Int>.allSettled([], unless: token).isCancelled)
  }

  @Test func anImmortalInputCountsOnlyWhenAllElseHasSettled() {
    let (source, token) = makeSource()
    let all = Future.allSettled(futures, unless: token)
    inputs[0].promise.release()
    inputs[1].promise.succeed(1)
    inputs[2].promise.succeed(2)
    #expect(all.state == .pending)
    source.release()
    #expect(all.state == .immortal)
  }

  @Test func completionOrderHandsOutOutcomesAsTheyArrive() {
    let (source, token) = makeSource()
    let ordered = Future.inCompletionOrder(
      futures + [Future(value: 8), Future(value: 9)], unless: token)
    inputs[2].promise.fail()
    inputs[1].promise.release()
    #expect(ordered.map(\.summary) == ["8", "9", "oops", "pending", "pending"])
    inputs[0].promise.succeed(0)
    #expect(token.registrations == 1)
    source.release()
    #expect(ordered.map(\.summary) == ["8", "9", "oops", "0", "immortal"])
  }

  private func startRace(_ runners: [Future<Int>], until lifetime: CancelToken = .never)
    -> (result: Future<Int>, tokens: [CancelToken])
  {
    var tokens: [CancelToken] = []
    let result = Future.race(
      runners.map { runner in
        { token in
          tokens.append(token)
          return runner
        }
      }, until: lifetime)
    return (result, tokens)
  }

  @Test func theFirstSuccessWinsAndLivesUntilTheLifetimeEnds() {
    let (source, lifetime) = makeSource()
    let (result, tokens) = startRace(futures, until: lifetime)
    let seen = result.map { _ in tokens.map(\.state) }
    inputs[0].promise.fail()
    inputs[2].promise.succeed(2)
    #expect(result.summary == "2")
    #expect((try? seen.result?.get()) == [.cancelled, .cancelled, .cancellable])
    #expect(lifetime.registrations == 1 && futures[1].completion.registrations == 0)
    source.cancel()
    #expect(tokens[2].isCancelled)
  }

  @Test func everyRunnerStartsAndLosersThatSucceededAreTornDown() {
    let (result, tokens) = startRace([Future(error: Oops()), Future(value: 1), Future(value: 2)])
    #expect(result.summary == "1" && Set(tokens).count == 3)
    #expect(tokens.map(\.state) == [.cancelled, .immortal, .cancelled])

    let late = startRace([Future(value: 1), Future(value: 2)], until: .cancelled)
    #expect(late.result.isCancelled && late.tokens.map(\.isCancelled) == [true, true])
  }

  @Test func ifAllFailTheErrorsComeInInputOrder() {
    let (source, lifetime) = makeSource()
    let (result, tokens) = startRace(futures, until: lifetime)
    for index in [2, 0, 1] { inputs[index].promise.fail("\(index)") }
    #expect(result.summary == "input 0 failed: 0; input 1 failed: 1; input 2 failed: 2")
    #expect(tokens.allSatisfy { !$0.isCancelled } && lifetime.registrations == 0)
    #expect(startRace([Future(error: Oops())]).result.summary == "input 0 failed: oops")
    source.release()
  }

  @Test(arguments: [true, false]) func theLifetimeEndsARaceWithOneCancellation(abandoned: Bool) {
    let (source, lifetime) = makeSource()
    let (result, tokens) = startRace(futures, until: lifetime)
    for (input, token) in zip(inputs, tokens) {
      if abandoned { input.promise.release() } else { token.onCancel { input.promise.fail() } }
    }
    source.cancel()
    #expect(result.isCancelled && tokens.allSatisfy(\.isCancelled))
  }

  @Test func aRaceWithNoRunnersIsAProgrammersError() async {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
      _ = Future<Int>.race([])
    }
    #expect(message(of: result).contains("at least one runner"))
  }
}
