import Foundation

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
    let errand = Errand(owner: owner, confinedTo: confined.queue, until: token)
    return add(name, sender, for: errand) { notification in
      let payload = read(notification)
      confined.use { body in if let owner = errand.activeOwner { body(owner, payload) } }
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
