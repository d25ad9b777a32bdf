import Foundation

/// A handle to an observer of notifications. The observer does not depend on it being kept.
public struct NotificationObserver: Sendable {
  fileprivate let work: OwnedWork

  /// Whether it may still be called.
  public var isObserving: Bool { work.isActive }

  /// Removes the observer and releases its closure.
  ///
  /// If this is called on the observer's actor or run loop, or from another observer of the same
  /// post, no call starts afterwards.
  public func stop() { WorkList.run(work.succeed()) }
}

extension NotificationCenter {
  /// Calls a closure for each notification with a name, for as long as its owner lives.
  ///
  /// ```swift
  /// center.observe(.didSave, owner: self, reading: { $0.userInfo?["id"] as? Int }) { owner, id in
  ///   owner.reload(id)
  /// }
  /// ```
  ///
  /// An observer that is registered on an actor is queued to that actor, in the order of the posts.
  /// Any other runs on the posting thread.
  ///
  /// - Parameters:
  ///   - name: The notifications to observe.
  ///   - sender: If given, only notifications from this object. It is not kept.
  ///   - owner: The object to pass to `body`. It is held only while `body` runs.
  ///   - token: Also removes the observer.
  ///   - read: Takes what `body` needs out of a notification, on the posting thread, since a
  ///     notification cannot be sent to an actor.
  ///   - isolation: The actor that the caller is on, where `body` will run.
  ///   - body: What to do. It must not capture the owner, and is released when the observer ends.
  /// - Returns: A handle, which may be discarded.
  @discardableResult
  public func observe<Owner: AnyObject & Sendable, Payload: Sendable>(
    _ name: Notification.Name, from sender: AnyObject? = nil, owner: Owner,
    until token: CancelToken = .never, reading read: @escaping @Sendable (Notification) -> Payload,
    isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: @escaping @Sendable @isolated(any) (Owner, Payload) -> Void
  ) -> NotificationObserver {
    let handler = IsolatedOwnerHandler(body: body)
    let targetActor = TargetActor(body.isolation ?? isolation)
    return add(
      name, sender, owner: owner, until: token, targetActor: targetActor, read: read,
      call: { handler.call($0, $1) })
  }

  /// Calls a closure for each notification with a name, isolated to an actor that it does not keep.
  ///
  /// In all else it is like the form that takes any owner.
  @discardableResult
  public func observe<Owner: Actor, Payload: Sendable>(
    _ name: Notification.Name, from sender: AnyObject? = nil, owner: Owner,
    until token: CancelToken = .never, reading read: @escaping @Sendable (Notification) -> Payload,
    _ body: @escaping @Sendable (isolated Owner, Payload) -> Void
  ) -> NotificationObserver {
    let call = unsafeBitCast(body, to: (@Sendable (Owner, Payload) -> Void).self)
    return add(
      name, sender, owner: owner, until: token, targetActor: TargetActor(owner), read: read,
      call: call)
  }

  /// Calls a closure that needs nothing from the notification, for as long as its owner lives.
  ///
  /// In all else it is like the form that reads from each notification.
  @discardableResult
  public func observe<Owner: AnyObject & Sendable>(
    _ name: Notification.Name, from sender: AnyObject? = nil, owner: Owner,
    until token: CancelToken = .never, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext _ body: @escaping @Sendable @isolated(any) (Owner) -> Void
  ) -> NotificationObserver {
    let callback = Callback(body, registeredOn: isolation)
    return add(
      name, sender, owner: owner, until: token, targetActor: callback.targetActor, read: { _ in },
      call: { owner, _ in callback.call(owner) })
  }

  /// Calls a closure that needs nothing from the notification, isolated to an actor that it does
  /// not keep.
  @discardableResult
  public func observe<Owner: Actor>(
    _ name: Notification.Name, from sender: AnyObject? = nil, owner: Owner,
    until token: CancelToken = .never, _ body: @escaping @Sendable (isolated Owner) -> Void
  ) -> NotificationObserver {
    observe(
      name, from: sender, owner: owner, until: token, reading: { _ in }, { owner, _ in body(owner) }
    )
  }

  private func add<Owner: AnyObject & Sendable, Payload: Sendable>(
    _ name: Notification.Name, _ sender: AnyObject?, owner: Owner, until token: CancelToken,
    targetActor: TargetActor,
    read: @escaping @Sendable (Notification) -> Payload,
    call: @escaping @Sendable (Owner, Payload) -> Void
  ) -> NotificationObserver {
    let work = OwnedWork(owner: owner, until: token)
    return add(name, sender, for: work) { notification in
      let payload = read(notification)
      Cell.succeeded.notify(on: .success, unless: .never, targetActor: targetActor, caller: nil) {
        _ in
        if let owner = work.activeOwner { call(unsafeDowncast(owner, to: Owner.self), payload) }
      }
    }
  }

  /// Calls `handle` on the posting thread with each notification, until `work` ends.
  func add(
    _ name: Notification.Name, _ sender: AnyObject?, for work: OwnedWork,
    handle: @escaping @Sendable (Notification) -> Void
  ) -> NotificationObserver {
    // Only the link below touches the registration, once.
    nonisolated(unsafe) let registration = addObserver(forName: name, object: sender, queue: nil) {
      // Foundation still calls an observer that was removed during the same post.
      if work.isActive { handle($0) } else { WorkList.run(work.succeed()) }
    }
    work.observe { [weak self] in
      self?.removeObserver(registration)
      return Links()
    }
    return NotificationObserver(work: work)
  }
}

extension NotificationCenter {
  /// Calls a closure on a run loop for each notification with a name, for as long as its owner lives.
  ///
  /// The owner and the closure are touched only on the run loop's thread, so they need not be
  /// `Sendable`. A notification that is posted on that thread is handled before the post returns.
  /// Others are queued, in order.
  ///
  /// - Parameters:
  ///   - name: The notifications to observe.
  ///   - sender: If given, only notifications from this object. It is not kept.
  ///   - runLoop: The calling thread's run loop. Any other is a programmer error.
  ///   - owner: The object to pass to `body`. It is held only while `body` runs.
  ///   - token: Also removes the observer.
  ///   - read: Takes what `body` needs out of a notification, on the posting thread.
  ///   - body: What to do. It must not capture the owner, and is released when the observer ends.
  /// - Returns: A handle, which may be discarded.
  @discardableResult
  public func observe<Owner: AnyObject, Payload: Sendable>(
    _ name: Notification.Name, from sender: AnyObject? = nil, on runLoop: RunLoop, owner: Owner,
    until token: CancelToken = .never, reading read: @escaping @Sendable (Notification) -> Payload,
    _ body: @escaping (Owner, Payload) -> Void
  ) -> NotificationObserver {
    let confined = Confined<(AnyObject, Payload) -> Void>(
      { body(unsafeDowncast($0, to: Owner.self), $1) }, to: runLoop)
    let work = OwnedWork(owner: owner, confinedTo: confined.queue, until: token)
    return add(name, sender, for: work) { notification in
      let payload = read(notification)
      confined.use { body in if let owner = work.activeOwner { body(owner, payload) } }
    }
  }

  /// Calls a closure on a run loop that needs nothing from the notification, for as long as its owner
  /// lives.
  ///
  /// In all else it is like ``observe(_:from:on:owner:until:reading:_:)``.
  @discardableResult
  public func observe<Owner: AnyObject>(
    _ name: Notification.Name, from sender: AnyObject? = nil, on runLoop: RunLoop, owner: Owner,
    until token: CancelToken = .never, _ body: @escaping (Owner) -> Void
  ) -> NotificationObserver {
    observe(
      name, from: sender, on: runLoop, owner: owner, until: token, reading: { _ in },
      { owner, _ in body(owner) })
  }
}
