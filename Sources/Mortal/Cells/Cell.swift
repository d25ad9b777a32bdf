/// Something that settles once, and the links that wait for that: the inside of a token or future.
///
/// A cell never holds its producer. Every producer settles its cell at the latest when it is
/// released, so the links are always let go, and any cycle through them ends. If a token can still
/// settle the cell then, its ``Outlook`` narrows, and the links let go of what can no longer run.
///
/// No method runs a link. Each returns the links that are now due, for a ``WorkList`` to run
/// outside the lock and without recursion. Sharing it is safe: its lock guards all of its state.
@usableFromInline
class Cell: Hashable, @unchecked Sendable {
  enum Phase: UInt8 {
    case pending
    /// It will settle as another cell does.
    case following
    case succeeded
    case failed
    /// It has settled with no outcome, and will never have one.
    case immortal

    var isLive: Bool { self == .pending || self == .following }
    var isComplete: Bool { self == .succeeded || self == .failed }
  }

  /// What decides a cell's outlook, as it was at one moment.
  struct State {
    let phase: Phase
    let isAbandoned: Bool
    let dependency: Dependency?
  }

  /// Few cells ever narrow, so the outlook is boxed, and costs the other cells one word.
  private final class NarrowedOutlook {
    let value: Outlook

    init(_ value: Outlook) { self.value = value }
  }

  static let succeeded = Cell(.succeeded)
  static let immortal = Cell(.immortal)

  // A long chain's speed depends on the size of its cells, so the small properties come last, and
  // fill the word that `storedOrigin` begins.
  @exclusivity(unchecked) private var links = WaitList()
  @exclusivity(unchecked) private var narrowed: NarrowedOutlook?
  /// Read or written only with the lock held, or before another thread can know of the cell.
  @exclusivity(unchecked) final var lockedDependency: Dependency?
  /// Where the producer was made that is to blame if this turns immortal.
  @exclusivity(unchecked) private var storedOrigin: Origin
  /// Whether its own producer has given up.
  @exclusivity(unchecked) private var isAbandoned = false
  /// Read or written only with the lock held, or once the cell has settled.
  @exclusivity(unchecked) final var lockedPhase: Phase

  /// Whether a token can complete it, even after its own producer has given up.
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
  final var linkCount: Int { lock { links.all }.count }

  /// Called once, outside the lock, after the cell has settled.
  @usableFromInline func didSettle() {}

  /// Makes a link wait, or returns it as due if the cell has settled already.
  final func add(_ link: consuming Link) -> Links {
    lock.acquire()
    defer { lock.release() }
    guard lockedPhase.isLive else { return Links(link) }
    let notice = narrowed == nil ? Links() : Links(NoticeLink(to: copy link))
    links.append(link)
    return notice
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
    guard due != nil else { return nil }
    // Nothing reads these once the cell has settled, and the user's values may go with them.
    lockedDependency = nil
    narrowed = nil
    didSettle()
    return due
  }

  final func succeed() -> Links { settle(as: .succeeded) ?? Links() }

  /// Records that the producer has given up. A pending cell that no token can complete turns immortal.
  @usableFromInline final func abandon(blaming origin: Origin = .unknown) -> Links {
    guard isBounded else { return settle(as: .immortal, blaming: origin) ?? Links() }
    let wasPending = lock {
      guard lockedPhase == .pending else { return false }
      isAbandoned = true
      if origin.isKnown { storedOrigin = origin }
      return true
    }
    return wasPending ? reassess() : Links()
  }

  @usableFromInline static func == (left: Cell, right: Cell) -> Bool { left === right }

  @usableFromInline final func hash(into hasher: inout Hasher) {
    hasher.combine(ObjectIdentifier(self))
  }

  // MARK: Outlook

  final var state: State {
    lock {
      State(
        phase: lockedPhase, isAbandoned: isAbandoned,
        dependency: lockedPhase.isLive ? lockedDependency : nil)
    }
  }

  /// The cells that this one waits for.
  var inputs: [Cell] { state.dependency?.inputs ?? [] }

  /// The cells that wait for this one.
  final var dependents: [Cell] { lock { links.all }.compactMap(\.dependent) }

  final var outlook: Outlook { lock { lockedOutlook } }

  private var lockedOutlook: Outlook {
    switch lockedPhase {
    case .pending, .following: narrowed?.value ?? .open
    case .succeeded: Outlook(success: .open, failure: .impossible)
    case .failed: Outlook(success: .impossible, failure: .open)
    case .immortal: .immortal
    }
  }

  /// Works out this cell's outlook from those of its inputs.
  func forecast(given outlookOf: (Cell) -> Outlook) -> Outlook {
    let state = state
    guard state.phase.isLive else { return outlook }
    return state.isAbandoned ? .immortal : state.dependency?.outlook(given: outlookOf) ?? .open
  }

  /// Says how a pending cell's outcome comes about. The caller then links it to the inputs.
  final func depend(on dependency: Dependency) {
    lock { if lockedPhase == .pending { lockedDependency = dependency } }
  }

  /// Narrows the outlook to what the inputs now allow.
  final func reassess() -> Links { narrow(to: forecast(given: \.outlook)) }

  /// Rules outcomes out, and tells the links. If none is left, the cell turns immortal.
  final func narrow(to limit: Outlook) -> Links {
    guard limit != .open else { return Links() }
    var waiting: [Link] = []
    // The old outlook may hold the last reference to a future's value, so it outlasts the lock.
    var replaced: NarrowedOutlook?
    defer { withExtendedLifetime(replaced) {} }
    let isImmortal = lock {
      guard lockedPhase.isLive else { return false }
      let outlook = lockedOutlook.and(limit)
      guard outlook != .immortal else { return true }
      guard outlook != lockedOutlook else { return false }
      waiting = links.all
      replaced = narrowed
      narrowed = NarrowedOutlook(outlook)
      return false
    }
    guard !isImmortal else { return turnImmortal() }
    var notices = Links()
    for link in waiting { notices.append(NoticeLink(to: link)) }
    return notices
  }

  private func turnImmortal() -> Links {
    let culprit = origin.isKnown ? nil : inputs.first { $0.phase == .immortal }
    let blame = culprit?.origin ?? .unknown
    return settle(as: .immortal, blaming: blame)
      ?? settle(as: .immortal, from: .following, blaming: blame) ?? Links()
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

  /// Runs `action` once this has settled, unless `owner` settles first. Afterwards neither cell
  /// holds a link to the other.
  final func observe(for owner: Cell, _ action: @escaping @Sendable () -> Links) {
    owner.cancelWhenSettled(observe(action))
  }

  /// Runs `action` whenever this narrows or settles, until `dependent`, which waits for it, settles.
  final func watch(for dependent: Cell, _ action: @escaping @Sendable () -> Links) {
    let link = WatchingLink(on: self, dependent: dependent, action)
    WorkList.run(add(link))
    dependent.cancelWhenSettled(link)
  }

  final func cancelWhenSettled(_ link: Link) {
    observe {
      link.cancel()
      return Links()
    }
  }

  /// Makes this cell succeed when `token` completes. If it may be abandoned, use a ``ChildCell``.
  final func succeed(after token: Cell) {
    guard token !== Cell.immortal else { return }
    token.observe(for: self) { token.phase.isComplete ? self.succeed() : Links() }
  }
}
