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

  @Test(arguments: ["immortal", "bounded"], [true, false])
  func aProducerThatGivesUpDoesNotHoldAFailureBack(kind: String, failsFirst: Bool) throws {
    let (source, token) = makeSource()
    let (quitter, abandoned) = makePromise(until: kind == "bounded" ? token : .never)
    let pair = [futures[0], abandoned]
    let succeeded = Future.allSucceeded(pair)
    let settled = Future.allSettled(pair)
    let race = startRace(pair)
    if failsFirst { inputs[0].promise.fail() } else { quitter.release() }
    #expect([succeeded.state, settled.state, race.result.state] == [.pending, .pending, .pending])
    if failsFirst { quitter.release() } else { inputs[0].promise.fail() }

    #expect(succeeded.summary == "input 0 failed: oops")
    #expect(race.result.summary == "input 0 failed: oops")
    #expect(race.tokens.map(\.state) == [.immortal, .immortal])
    let results = try #require(try settled.result?.get())
    #expect(throws: Oops.self) { try results[0].get() }
    #expect(throws: ImmortalError.self) { try results[1].get() }
    source.release()
  }

  @Test func oneCancellationIsReportedForEveryInputThatItFails() {
    let (source, token) = makeSource()
    let (promise, held) = makePromise(until: token)
    let all = Future.allSettled([held, Promise<Int>(until: token).future])
    source.cancel()
    #expect(
      all.summary
        == "\([Result<Int, any Error>](repeating: .failure(CancellationError()), count: 2))")
    promise.release()
  }

  @Test func aFailureThatIsOnItsWayIsWaitedFor() {
    let inner = Future.allSucceeded([futures[0], futures[1]]).map(\.count)
    let outer = Future.allSucceeded([inner, futures[2]])
    inputs[0].promise.fail("inner")
    inputs[2].promise.fail("outer")
    inputs[1].promise.succeed(1)
    #expect(outer.summary == "input 0 failed: input 0 failed: inner; input 1 failed: outer")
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
