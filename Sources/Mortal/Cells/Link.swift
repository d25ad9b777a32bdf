/// Something that waits for a cell to settle. A link that then settles a second cell is also that
/// second cell's ``Dependency``.
///
/// Sharing it is safe: the cell's lock guards it while it waits, and then one work list owns it.
class Link: Dependency, @unchecked Sendable {
  final let cell: Cell

  @exclusivity(unchecked) final var next: Link?
  @exclusivity(unchecked) final unowned(unsafe) var previous: Link?
  @exclusivity(unchecked) private var isSpent = false

  /// Whether `cancel` may be called. A link that nothing can cancel runs without taking the lock.
  private let isCancellable: Bool

  init(on cell: Cell, isCancellable: Bool) {
    self.cell = cell
    self.isCancellable = isCancellable
  }

  final override var inputs: [Cell] { [cell] }

  /// The cell whose outcome depends on this link's cell, if any.
  var dependent: Cell? { nil }

  /// The actor that it must run on now that its cell has settled, if any.
  var actor: (any Actor)? { nil }

  /// Does the link's work, and returns the links that are due as a result.
  func run() -> Links { Links() }

  /// Reacts to an outcome of its cell having been ruled out. It may be running by then.
  func cellDidNarrow() -> Links { Links() }

  /// Lets go of what it holds, since others may keep the link itself for longer.
  func drop() {}

  final func fire() -> Links {
    guard !isCancellable || cell.lock({ spend() }) else { return Links() }
    defer { drop() }
    return run()
  }

  /// Takes it off its cell and releases what it holds, unless it has started to run.
  /// - Complexity: O(1).
  final func cancel() {
    let isFirst = cell.lock {
      guard spend() else { return false }
      cell.removeLocked(self)
      return true
    }
    if isFirst { drop() }
  }

  /// Cancels the link unless its cell has settled. This is allowed even if `isCancellable` is false.
  final func cancelIfWaiting() {
    let isFirst = whileWaiting {
      cell.removeLocked(self)
      return spend()
    }
    if isFirst == true { drop() }
  }

  /// Calls `body` under the cell's lock, unless the link is cancelled or has been handed over to run.
  final func whileWaiting<Result>(_ body: () -> Result?) -> Result? {
    cell.lock { cell.lockedPhase.isLive && !isSpent ? body() : nil }
  }

  /// Returns `true` the first time, so that a link either runs or is cancelled. Hold the lock.
  private func spend() -> Bool {
    defer { isSpent = true }
    return !isSpent
  }
}

/// One of the library's own links. These never hop to an actor.
final class ActionLink: Link, @unchecked Sendable {  // Safe for the reason that `Link` is.
  @exclusivity(unchecked) private var action: (@Sendable () -> Links)?

  init(on cell: Cell, _ action: @escaping @Sendable () -> Links) {
    self.action = action
    super.init(on: cell, isCancellable: true)
  }

  override func run() -> Links { action?() ?? Links() }

  override func drop() { action = nil }
}

/// One of the library's own links, which acts when its cell narrows as well as when it settles.
final class WatchingLink: Link, @unchecked Sendable {  // Safe for the reason that `Link` is.
  @exclusivity(unchecked) private var action: (@Sendable () -> Links)?
  @exclusivity(unchecked) private var waiter: Cell?

  init(on cell: Cell, dependent: Cell?, _ action: @escaping @Sendable () -> Links) {
    self.action = action
    waiter = dependent
    super.init(on: cell, isCancellable: true)
  }

  override var dependent: Cell? { whileWaiting { waiter } }

  override func cellDidNarrow() -> Links { whileWaiting { action }?() ?? Links() }

  override func run() -> Links { action?() ?? Links() }

  override func drop() {
    action = nil
    waiter = nil
  }
}

/// Tells a waiting link that its cell has narrowed. It is due as soon as it is made.
final class NoticeLink: Link, @unchecked Sendable {  // Safe for the reason that `Link` is.
  private let recipient: Link

  init(to recipient: Link) {
    self.recipient = recipient
    super.init(on: recipient.cell, isCancellable: false)
  }

  override func run() -> Links { recipient.cellDidNarrow() }
}
