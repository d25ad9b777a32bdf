/// The producer's end of a ``CancelToken``. Releasing it means that the token will *never* cancel.
///
/// For an owner whose release should cancel, use a ``Lifetime``. A callback that captures its own
/// token's source keeps that source alive until it cancels, so hand out only the token.
public final class CancelSource: Sendable, CustomStringConvertible {
  /// The token that this source cancels.
  public let token: CancelToken

  /// Creates a source, which may be the child of another token.
  ///
  /// Two sources that already exist cannot be linked, so sources cannot form a cycle.
  ///
  /// - Parameters:
  ///   - parent: Cancels this source too. While it can, releasing this source does not make its
  ///     token immortal. It keeps nothing of a child that has cancelled.
  ///   - fileID: The file to name in an ``ImmortalError``.
  ///   - line: The line to name there.
  public init(
    until parent: CancelToken = .never, fileID: StaticString = #fileID, line: UInt = #line
  ) {
    token = CancelToken(cell: ChildCell(of: parent, origin: Origin(file: fileID, line: line)))
  }

  deinit { WorkList.run(token.cell.abandon()) }

  /// The type and its token's state, as in `CancelSource(cancellable)`.
  public var description: String { "CancelSource(\(token.state))" }

  /// Cancels the token, and returns whether this call was the one that did.
  ///
  /// Callbacks with no actor, or with the caller's, have run when this returns. Others are queued.
  @discardableResult
  public func cancel(isolation: isolated (any Actor)? = #isolation) -> Bool {
    let due = token.cell.settle(as: .succeeded)
    WorkList.run(due, on: isolation)
    return due != nil
  }
}
