extension Future {
  /// Creates a future of what an async closure returns or throws, by running it in a new task.
  ///
  /// - Parameters:
  ///   - token: If it cancels first, the task is cancelled and the future fails at once with
  ///     `CancellationError`. If it already has, the closure does not start.
  ///   - priority: The task's priority.
  ///   - operation: The work. Like a task's, it runs on the actor where it was written.
  public init(
    unless token: CancelToken = .never, priority: TaskPriority? = nil,
    @_inheritActorContext operation: sending @escaping @isolated(any) () async throws -> Value
  ) {
    let cell = ValueCell<Value>(until: token)
    self.cell = cell
    guard cell.phase.isLive else { return }
    let task = Task(priority: priority) {
      let result: Result<Value, any Error>
      do { result = .success(try await operation()) } catch { result = .failure(error) }
      WorkList.run(cell.complete(result))
    }
    cell.observe {
      if token.isCancelled { task.cancel() }
      return Links()
    }
  }

  /// The value, once it has arrived.
  ///
  /// - Throws: The future's error. ``ImmortalError`` if it is or turns immortal.
  ///   `CancellationError` if the waiting task is cancelled, which frees only this waiter.
  public var value: Value {
    get async throws {
      try await cell.settlement()
      return try settledValue
    }
  }

  /// The value, waited for even if the task is cancelled, so that a late product is not lost.
  ///
  /// - Throws: The future's error, or ``ImmortalError`` if it is or turns immortal.
  public var uncancellableValue: Value {
    get async throws {
      await cell.uncancellableSettlement()
      return try settledValue
    }
  }

  private var settledValue: Value {
    get throws {
      guard let result else { throw ImmortalError(cell.origin) }
      return try result.get()
    }
  }
}
