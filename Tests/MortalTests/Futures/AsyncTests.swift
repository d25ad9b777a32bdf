import Testing

@testable import Mortal

@Suite struct AsyncTests {
  private let probe = Probe()

  @Test func awaitingGivesTheValueOrTheError() async throws {
    let (promise, future) = makePromise()
    async let value = future.value
    await until { future.completion.registrations == 1 }
    promise.succeed(1)
    #expect(try await value == 1)
    await #expect(throws: Oops.self) { try await Future<Int>(error: Oops()).value }
  }

  @Test(arguments: [true, false]) func awaitingAnImmortalFutureSaysWhereItsPromiseWasMade(
    already: Bool
  ) async throws {
    let (promise, line) = (Held(Promise<Int>()), #line)
    let root = try #require(promise.value?.future)
    let future = Future.allSucceeded([Future(value: 0).flatMap { _ in root.map { $0 + 1 } }])
    if already { promise.release() }
    let waiter = Task { try await future.value }
    await until { already || future.completion.registrations == 1 }
    promise.release()
    let error = await #expect(throws: ImmortalError.self) { try await waiter.value }
    #expect(error?.description.contains("MortalTests/AsyncTests.swift:\(line) ") == true)
  }

  @Test func cancellingAWaiterFreesOnlyThatWaiter() async throws {
    let (promise, future) = makePromise()
    let (leaving, staying) = (Task { try await future.value }, Task { try await future.value })
    let patient = Task { try await future.uncancellableValue }
    await until { future.completion.registrations == 3 }
    leaving.cancel()
    patient.cancel()
    await #expect(throws: CancellationError.self) { try await leaving.value }
    await until { future.completion.registrations == 2 }
    promise.succeed(1)
    #expect(try await [staying.value, patient.value] == [1, 1])
  }

  @Test func aCancelledTaskLosesEvenAReadyValue() async {
    let task = Task {
      withUnsafeCurrentTask { $0?.cancel() }
      return try await Future(value: 1).value
    }
    await #expect(throws: CancellationError.self) { try await task.value }
  }

  @Test func waitingForATokenHasThreeEndings() async throws {
    try await CancelToken.cancelled.wait()
    await #expect(throws: ImmortalError.self) { try await CancelSource().token.wait() }
    let (source, token) = makeSource()
    let waiter = Task { try await token.wait() }
    waiter.cancel()
    await #expect(throws: CancellationError.self) { try await waiter.value }
    #expect(token.isCancellable)
    source.release()
  }

  @Test func aLentTokenEndsWithItsScopeOrItsTask() async throws {
    #expect(await withCancelToken { $0 }.state == .immortal)
    #expect(await withLifetimeToken { $0 }.state == .cancelled)
    let task = Task {
      try await withCancelToken { token in
        try await Promise<Int>(until: token).future.uncancellableValue
      }
    }
    task.cancel()
    await #expect(throws: CancellationError.self) { try await task.value }
  }

  @Test func aTokenCancelsATaskAndForgetsOneThatHasEnded() async {
    let ((source, token), (promise, future)) = (makeSource(), makePromise())
    #expect(await Task { 1 }.cancel(when: token).value == 1)
    await until { token.registrations == 0 }
    let task = Task { try await future.value }.cancel(when: token)
    source.cancel()
    await #expect(throws: CancellationError.self) { try await task.value }
    promise.release()
  }

  @Test func anAsyncClosureMakesAFuture() async throws {
    let inferred = Future { await Task { 1 }.value }
    #expect(try await inferred.value == 1)
    await #expect(throws: Oops.self) { try await Future<Int> { throw Oops() }.value }

    let ((source, token), (promise, endless)) = (makeSource(), makePromise())
    let future = Future(unless: token) { try await endless.value }
    await until { endless.completion.registrations == 1 }
    source.cancel()
    #expect(future.isCancelled)
    await until { endless.completion.registrations == 0 }
    let unstarted = Future<Void>(unless: token) { [probe] in probe.record("started") }
    #expect(unstarted.isCancelled && probe.calls.isEmpty)
    promise.release()
  }
}
