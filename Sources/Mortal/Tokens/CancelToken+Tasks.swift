extension CancelToken {
  /// Suspends until this token is cancelled.
  ///
  /// - Throws: ``ImmortalError`` if it is or turns immortal. `CancellationError` if the waiting
  ///   task is cancelled, which leaves the token as it was.
  public func wait() async throws {
    try await cell.settlement()
    guard isCancelled else { throw ImmortalError(cell.origin) }
  }
}

extension Cell {
  /// Suspends until this has settled. A cancelled task stops waiting at once, and wins ties.
  final func settlement() async throws(CancellationError) {
    if phase.isLive {
      let gate = Cell()
      observe(for: gate) { gate.succeed() }
      await withTaskCancellationHandler {
        await gate.uncancellableSettlement()
      } onCancel: {
        WorkList.run(gate.succeed())
      }
    }
    if Task.isCancelled { throw CancellationError() }
  }

  final func uncancellableSettlement() async {
    await withUnsafeContinuation { continuation in
      observe {
        continuation.resume()
        return Links()
      }
    }
  }
}

/// Lends a token that is cancelled if the current task is, and turns immortal when `body` ends.
///
/// Use it to call off work that has not finished. What has finished is left alone. When the task is
/// cancelled, the token's state changes at once, and its callbacks follow from another task.
public nonisolated(nonsending) func withCancelToken<Result, Failure>(
  _ body: nonisolated(nonsending) (CancelToken) async throws(Failure) -> Result
) async throws(Failure) -> Result {
  try await lend(endingAs: .immortal, to: body)
}

/// Lends a token that is cancelled if the current task is, and at the latest when `body` ends.
///
/// Use it for timers, observers and connections that must not outlive a scope.
public nonisolated(nonsending) func withLifetimeToken<Result, Failure>(
  _ body: nonisolated(nonsending) (CancelToken) async throws(Failure) -> Result
) async throws(Failure) -> Result {
  try await lend(endingAs: .succeeded, to: body)
}

private nonisolated(nonsending) func lend<Value, Failure>(
  endingAs phase: Cell.Phase,
  to body: nonisolated(nonsending) (CancelToken) async throws(Failure) -> Value
) async throws(Failure) -> Value {
  let cell = Cell()
  defer { WorkList.run(cell.settle(as: phase)) }
  let result: Result<Value, Failure> = await withTaskCancellationHandler {
    do throws(Failure) {
      return .success(try await body(CancelToken(cell: cell)))
    } catch {
      return .failure(error)
    }
  } onCancel: {
    // The runtime holds the task's lock here, and a callback may well touch that task.
    let due = UncheckedLinks(links: cell.succeed())
    if !due.links.isEmpty { Task.detached { WorkList.run(due.links) } }
  }
  return try result.get()
}

/// Sharing it is safe: due links belong to whoever holds the list, and only one task does.
private struct UncheckedLinks: @unchecked Sendable {
  let links: Links
}

extension Task {
  /// Cancels this task when a token is cancelled, and returns the task.
  ///
  /// The token keeps nothing of a task that has ended. An immortal token lets the task run.
  @discardableResult
  public func cancel(when token: CancelToken) -> Task {
    guard token.state != .immortal else { return self }
    let link = token.cell.observe {
      if token.isCancelled { self.cancel() }
      return Links()
    }
    Task<Void, Never>.detached {
      _ = await self.result
      link.cancel()
    }
    return self
  }
}
