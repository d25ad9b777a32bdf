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
  ///   - operation: The work, which must not capture the owner. Its argument returns the owner, or
  ///     throws `CancellationError` once that is gone. Call it after a wait, and not before.
  @discardableResult
  public init<Owner: AnyObject & Sendable>(
    owner: Owner, until token: CancelToken = .never, priority: TaskPriority? = nil,
    @_inheritActorContext operation:
      sending @escaping @isolated(any) (_ owner: @escaping @Sendable () throws -> Owner)
      async throws -> Success
  ) {
    let errand = Errand(owner: owner, until: token)
    let borrow: @Sendable () throws -> Owner = {
      guard let owner = errand.activeOwner else { throw _Concurrency.CancellationError() }
      return unsafeDowncast(owner, to: Owner.self)
    }
    self.init(priority: priority) {
      defer { WorkList.run(errand.settle(as: .immortal)) }
      return try await operation(borrow)
    }
    errand.observe { [self] in
      if errand.phase == .succeeded { cancel() }
      return Links()
    }
  }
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
  ///   - body: What to do with one element. It must not capture the owner.
  /// - Returns: The iterating task, which may be discarded. It has the error if the sequence or
  ///   `body` throws.
  @discardableResult
  public func consume<Owner: AnyObject & Sendable>(
    owner: Owner, until token: CancelToken = .never,
    @_inheritActorContext _ body:
      @escaping @Sendable @isolated(any) (Owner, Element) async throws -> Void
  ) -> Task<Void, any Error> {
    @Sendable func deliver(
      _ element: Element, to owner: @Sendable () throws -> Owner, on _: isolated (any Actor)?
    ) async throws {
      try Task.checkCancellation()
      try await body(owner(), element)
    }
    return Task(owner: owner, until: token) { owner in
      for try await element in self { try await deliver(element, to: owner, on: body.isolation) }
    }
  }

  /// Hands each element to an actor, which is kept alive only while it handles one.
  ///
  /// In all else it is like the form that takes any owner.
  @discardableResult
  public func consume<Owner: Actor>(
    owner: Owner, until token: CancelToken = .never,
    _ body: @escaping @Sendable (isolated Owner, Element) async throws -> Void
  ) -> Task<Void, any Error> {
    @Sendable func deliver(_ element: Element, to owner: isolated Owner) async throws {
      guard !Task.isCancelled, !token.isCancelled else { throw CancellationError() }
      try await body(owner, element)
    }
    return Task(owner: owner, until: token) { owner in
      for try await element in self { try await deliver(element, to: owner()) }
    }
  }
}
