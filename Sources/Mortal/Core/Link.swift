/// Something that waits for a cell to settle.
///
/// Sharing it is safe: the cell's lock guards it while it waits, and then one work list owns it.
class Link: @unchecked Sendable {
  final let cell: Cell

  @exclusivity(unchecked) fileprivate var next: Link?
  @exclusivity(unchecked) fileprivate unowned(unsafe) var previous: Link?
  @exclusivity(unchecked) private var isSpent = false

  /// Whether `cancel` may be called. A link that nothing can cancel runs without taking the lock.
  private let isCancellable: Bool

  init(on cell: Cell, isCancellable: Bool) {
    self.cell = cell
    self.isCancellable = isCancellable
  }

  /// The actor that it must run on now that its cell has settled, if any.
  var actor: (any Actor)? { nil }

  /// Does the link's work, and returns the links that are due as a result.
  func run() -> Links { Links() }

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

/// A list of links in the order in which they run. A link is in at most one.
@usableFromInline
struct Links {
  private var first: Link?
  private unowned(unsafe) var last: Link?

  init() {}

  init(_ link: Link) { (first, last) = (link, link) }

  var isEmpty: Bool { first == nil }
  var count: Int { first.map { sequence(first: $0, next: \.next).count { _ in true } } ?? 0 }

  mutating func append(_ link: consuming Link) {
    guard let previous = last else {
      last = link
      first = link
      return
    }
    link.previous = previous
    last = link
    previous.next = link
  }

  mutating func append(contentsOf others: Links) { self = self + others }

  mutating func prepend(_ others: consuming Links) {
    guard !others.isEmpty else { return }
    if isEmpty { last = others.last } else { others.last?.next = first.take() }
    first = others.first.take()
  }

  mutating func remove(_ link: Link) {
    let (before, after) = (link.previous, link.next.take())
    if let before { before.next = after } else { first = after }
    if let after { after.previous = before } else { last = before }
  }

  mutating func popFirst() -> Link? {
    guard let link = first.take() else { return nil }
    first = link.next.take()
    if first == nil { last = nil }
    return link
  }

  mutating func takeAll() -> Links {
    var all = Links()
    swap(&all, &self)
    return all
  }

  static func + (first: Links, second: Links) -> Links {
    var joined = second
    joined.prepend(first)
    return joined
  }
}
