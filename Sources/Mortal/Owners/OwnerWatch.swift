import Dispatch

/// Ends the work of an owner that is not a ``LifetimeOwner``, by polling its weak reference.
///
/// It polls only while it has work to watch.
enum OwnerWatch {
  private static let shortestPause = Duration.milliseconds(100)
  private static let longestPause = Duration.seconds(10)
  private static let lock = Lock()

  /// `lock` guards these four.
  nonisolated(unsafe) private static var watched: [OwnedWork] = []
  nonisolated(unsafe) private static var lifetimes: [ObjectIdentifier: OwnedWork] = [:]
  nonisolated(unsafe) private static var isLooking = false
  /// The run loops that have been asked to look at their own owners, and have not yet done so.
  nonisolated(unsafe) private static var askedQueues = Set<ObjectIdentifier>()

  /// One token for each object, so that asking again and again does not add up.
  static func token(of object: AnyObject) -> CancelToken {
    let id = ObjectIdentifier(object)
    // An entry that has no owner is from an earlier object at the same address.
    if let known = lock({ lifetimes[id] }), !known.isOrphaned { return CancelToken(cell: known) }
    let work = OwnedWork(owner: object, until: .never)
    withExtendedLifetime(lock { lifetimes.updateValue(work, forKey: id) }) {}
    work.observe {
      lock { if lifetimes[id] === work { lifetimes[id] = nil } }
      return Links()
    }
    return CancelToken(cell: work)
  }

  static func add(_ work: OwnedWork) {
    let mustStart = lock {
      work.watchSlot = UInt32(watched.count)
      watched.append(work)
      defer { isLooking = true }
      return !isLooking
    }
    if mustStart { look(after: shortestPause) }
  }

  static func remove(_ work: OwnedWork) {
    lock {
      guard let slot = work.watchSlot else { return }
      watched.swapAt(Int(slot), watched.count - 1)
      watched[Int(slot)].watchSlot = slot
      watched.removeLast().watchSlot = nil
    }
  }

  /// Ends all work whose owner is gone, and returns how long finding it took.
  @discardableResult
  static func sweep() -> Duration {
    // Reading a weak reference can end in the owner's release, so it is done outside the lock.
    let start = ContinuousClock.now
    var orphans: [OwnedWork] = []
    var confined: [ObjectIdentifier: [OwnedWork]] = [:]
    for work in lock({ watched }) {
      if let queue = work.queue {
        confined[ObjectIdentifier(queue), default: []].append(work)
      } else if work.isOrphaned {
        orphans.append(work)
      }
    }
    let cost = start.duration(to: .now)
    end(orphans)
    for items in confined.values { sweepOnTheirThread(items) }
    return cost
  }

  /// Has the thread that these items are confined to look at their owners. If the thread has ended,
  /// the items end too.
  private static func sweepOnTheirThread(_ items: [OwnedWork]) {
    guard let queue = items.first?.queue else { return }
    let id = ObjectIdentifier(queue)
    guard lock({ askedQueues.insert(id).inserted }) else { return }
    let willLook = queue.perform {
      lock { _ = askedQueues.remove(id) }
      end(items.filter(\.isOrphaned))
    }
    guard !willLook else { return }
    lock { _ = askedQueues.remove(id) }
    end(items)
  }

  private static func end(_ items: [OwnedWork]) {
    for work in items { WorkList.run(work.succeed()) }
  }

  private static func look(after pause: Duration) {
    DispatchQueue.global(qos: .utility).asyncAfter(deadline: .now() + pause / .seconds(1)) {
      let cost = sweep()
      let goesOn = lock {
        isLooking = !watched.isEmpty
        return isLooking
      }
      // A pause of a hundred times the cost keeps the polling to 1% of a core.
      if goesOn { look(after: min(max(shortestPause, cost * 100), longestPause)) }
    }
  }
}
