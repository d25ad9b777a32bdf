import Foundation

extension Task where Failure == any Error {
  /// Starts a task that does not keep its owner alive, and is cancelled when the owner goes.
  ///
  /// ```swift
  /// Task(owner: self) { owner in
  ///   while true {
  ///     let post = try await feed.next()
  ///     try owner().show(post)
  ///   }
  /// }
  /// ```
  ///
  /// - Parameters:
  ///   - owner: The object that the task works for. See ``Lifetime/token(of:)`` for how soon after
  ///     its release the task is cancelled.
  ///   - token: Also cancels the task.
  ///   - priority: The task's priority.
  ///   - fileID: The file to name when an error is written to standard error.
  ///   - line: The line to name there.
  ///   - operation: The work, which must not capture the owner. Its argument returns the owner, or
  ///     throws `CancellationError` once that is gone. Call it after a wait, and not before.
  ///   - onError: Called with an error that ends the task, except the `CancellationError` of a task
  ///     that was called off. It must not capture the owner. Without it, the error is written to
  ///     standard error. The task has the error in either case.
  @discardableResult
  public init<Owner: AnyObject & Sendable>(
    owner: Owner, until token: CancelToken = .never, priority: TaskPriority? = nil,
    fileID: StaticString = #fileID, line: UInt = #line,
    @_inheritActorContext operation:
      sending @escaping @isolated(any) (_ owner: @escaping @Sendable () throws -> Owner)
      async throws -> Success,
    @_inheritActorContext onError: (@Sendable @isolated(any) (any Error) async -> Void)? = nil
  ) {
    let work = OwnedWork(owner: owner, until: token)
    let borrow: @Sendable () throws -> Owner = {
      guard let owner = work.activeOwner else { throw _Concurrency.CancellationError() }
      return unsafeDowncast(owner, to: Owner.self)
    }
    self.init(priority: priority) {
      defer { WorkList.run(work.settle(as: .immortal)) }
      do {
        return try await operation(borrow)
      } catch {
        let isCalledOff = Task<Never, Never>.isCancelled || !work.isActive
        if isCalledOff, error is _Concurrency.CancellationError { throw error }
        if let onError { await onError(error) } else { log(error, fileID: fileID, line: line) }
        throw error
      }
    }
    work.observe { [self] in
      if work.phase == .succeeded { cancel() }
      return Links()
    }
  }
}

/// Nobody may ever await the task, and then this is the only trace of its error.
private func log(_ error: any Error, fileID: StaticString, line: UInt) {
  let message = "\(fileID):\(line): error: the task started here ended with an error: \(error)\n"
  try? FileHandle.standardError.write(contentsOf: Data(message.utf8))
}

extension AsyncSequence where Self: Sendable, Element: Sendable {
  /// Hands each element to an owner, which is kept alive only while it handles one.
  ///
  /// ```swift
  /// events.consume(owner: self) { owner, event in owner.handle(event) }
  /// ```
  ///
  /// - Parameters:
  ///   - owner: The object to pass to `body`. The iteration is cancelled when it goes.
  ///   - token: Also ends the iteration. It is checked on `body`'s actor before each call.
  ///   - fileID: The file to name when an error is written to standard error.
  ///   - line: The line to name there.
  ///   - body: What to do with one element. It must not capture the owner.
  ///   - onError: Called if the sequence or `body` throws, which ends the iteration. It must not
  ///     capture the owner. Without it, the error is written to standard error. The
  ///     `CancellationError` of an iteration that was called off is not reported.
  /// - Returns: The iterating task, which may be discarded. It has the error too.
  @discardableResult
  public func consume<Owner: AnyObject & Sendable>(
    owner: Owner, until token: CancelToken = .never,
    fileID: StaticString = #fileID, line: UInt = #line,
    @_inheritActorContext _ body:
      @escaping @Sendable @isolated(any) (Owner, Element) async throws -> Void,
    @_inheritActorContext onError: (@Sendable @isolated(any) (any Error) async -> Void)? = nil
  ) -> Task<Void, any Error> {
    @Sendable func deliver(
      _ element: Element, to owner: @Sendable () throws -> Owner, on _: isolated (any Actor)?
    ) async throws {
      try Task.checkCancellation()
      try await body(owner(), element)
    }
    return Task(
      owner: owner, until: token, fileID: fileID, line: line,
      operation: { owner in
        for try await element in self { try await deliver(element, to: owner, on: body.isolation) }
      }, onError: onError)
  }

  /// Hands each element to an actor, which is kept alive only while it handles one.
  ///
  /// In all else it is like the form that takes any owner.
  @discardableResult
  public func consume<Owner: Actor>(
    owner: Owner, until token: CancelToken = .never,
    fileID: StaticString = #fileID, line: UInt = #line,
    _ body: @escaping @Sendable (isolated Owner, Element) async throws -> Void,
    @_inheritActorContext onError: (@Sendable @isolated(any) (any Error) async -> Void)? = nil
  ) -> Task<Void, any Error> {
    @Sendable func deliver(_ element: Element, to owner: isolated Owner) async throws {
      guard !Task.isCancelled, !token.isCancelled else { throw CancellationError() }
      try await body(owner, element)
    }
    return Task(
      owner: owner, until: token, fileID: fileID, line: line,
      operation: { owner in
        for try await element in self { try await deliver(element, to: owner()) }
      }, onError: onError)
  }
}
