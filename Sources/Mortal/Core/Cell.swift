/// Something that settles once, and the links that wait for that: the inside of a token or future.
///
/// A cell never holds its producer. Every producer settles its cell at the latest when it is
/// released, so the links are always let go, and any cycle through them ends.
///
/// No method runs a link. Each returns the links that are now due, for a ``WorkList`` to run
/// outside the lock and without recursion. Sharing it is safe: its lock guards all of its state.
@usableFromInline
class Cell: @unchecked Sendable {
  enum Phase: UInt8 {
    case pending, following, succeeded, failed, immortal

    var isLive: Bool { self == .pending || self == .following }
    var isComplete: Bool { self == .succeeded || self == .failed }
  }

  static let succeeded = Cell(.succeeded)
  static let immortal = Cell(.immortal)

  @exclusivity(unchecked) private var links = Links()
  /// Where the producer was made that is to blame if this turns immortal.
  @exclusivity(unchecked) private var storedOrigin: Origin
  /// How many producers could still settle it: its source, and at most two tokens.
  @exclusivity(unchecked) private var producers: UInt8 = 1
  /// Read or written only with the lock held, or once the cell has settled.
  @exclusivity(unchecked) final var lockedPhase: Phase

  /// Whether it is a future that a token can fail. It is here to fill this class's padding.
  final let isBounded: Bool

  init(_ phase: Phase = .pending, origin: Origin = .unknown, isBounded: Bool = false) {
    self.isBounded = isBounded
    lockedPhase = phase
    storedOrigin = origin
  }

  final var lock: Lock { Lock(for: self) }
  final var phase: Phase { lock { lockedPhase } }
  final var origin: Origin { lock { storedOrigin } }

  /// How many links are waiting.
  /// - Complexity: O(links).
  final var linkCount: Int { lock { links.count } }

  /// Called once, outside the lock, after the cell has settled.
  @usableFromInline func didSettle() {}

  /// Makes a link wait, or returns it as due if the cell has settled already.
  final func add(_ link: consuming Link) -> Links {
    lock.acquire()
    defer { lock.release() }
    guard lockedPhase.isLive else { return Links(link) }
    links.append(link)
    return Links()
  }

  /// Takes a link off the list, unless that has been handed over to run. The lock must be held.
  final func removeLocked(_ link: Link) {
    if lockedPhase.isLive { links.remove(link) }
  }

  /// Settles the cell if it is in the phase `expected`, and returns `nil` if it is not.
  @inline(__always)
  final func settle(
    as final: Phase, from expected: Phase = .pending, blaming origin: Origin = .unknown,
    store: () -> Void = {}
  ) -> Links? {
    let due: Links? = lock {
      guard lockedPhase == expected else { return nil }
      store()
      lockedPhase = final
      if origin.isKnown { storedOrigin = origin }
      return links.takeAll()
    }
    if due != nil { didSettle() }
    return due
  }

  final func succeed() -> Links { settle(as: .succeeded) ?? Links() }

  final func addProducer() { lock { producers += 1 } }

  /// Records that one producer is gone. When the last one is, a pending cell turns immortal.
  @usableFromInline final func abandon(blaming origin: Origin = .unknown) -> Links {
    let isOrphan = lock {
      guard lockedPhase == .pending else { return false }
      producers -= 1
      if origin.isKnown { storedOrigin = origin }
      return producers == 0
    }
    return (isOrphan ? settle(as: .immortal) : nil) ?? Links()
  }
}

extension Cell {
  /// Runs `action` once this has settled in any way, on the thread that settles it.
  @discardableResult
  final func observe(_ action: @escaping @Sendable () -> Links) -> Link {
    let link = ActionLink(on: self, action)
    WorkList.run(add(link))
    return link
  }

  /// Runs `action` once this has settled, unless `owner` settles first. Neither keeps any trace.
  final func observe(for owner: Cell, _ action: @escaping @Sendable () -> Links) {
    owner.cancelWhenSettled(observe(action))
  }

  final func cancelWhenSettled(_ link: Link) {
    observe {
      link.cancel()
      return Links()
    }
  }

  /// Makes `parent` one more producer of this cell, which succeeds when that completes.
  final func succeed(after parent: Cell) {
    guard parent !== Cell.immortal else { return }
    addProducer()
    parent.observe(for: self) { parent.phase.isComplete ? self.succeed() : self.abandon() }
  }
}
