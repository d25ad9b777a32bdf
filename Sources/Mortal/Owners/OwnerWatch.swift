import Dispatch

/// Ends the errands of owners that have no lifetime of their own to do it, by looking now and then.
///
/// It runs only while there are such errands.
enum OwnerWatch {
  private static let shortestPause = Duration.milliseconds(100)
  private static let lock = Lock()

  /// `lock` guards these four.
  nonisolated(unsafe) private static var errands: [Errand] = []
  nonisolated(unsafe) private static var lifetimes: [ObjectIdentifier: Errand] = [:]
  nonisolated(unsafe) private static var isLooking = false
  /// The run loops that have been asked to look at their own errands, and have not yet done so.
  nonisolated(unsafe) private static var askedQueues = Set<ObjectIdentifier>()

  /// One token for each object, so that asking again and again does not add up.
  static func token(of object: AnyObject) -> CancelToken {
    let id = ObjectIdentifier(object)
    // An entry that has no owner is from an earlier object at the same address.
    if let known = lock({ lifetimes[id] }), !known.isOrphaned { return CancelToken(cell: known) }
    let errand = Errand(owner: object, until: .never)
    withExtendedLifetime(lock { lifetimes.updateValue(errand, forKey: id) }) {}
    errand.observe {
      lock { if lifetimes[id] === errand { lifetimes[id] = nil } }
      return Links()
    }
    return CancelToken(cell: errand)
  }

  static func add(_ errand: Errand) {
    let mustStart = lock {
      errand.watchSlot = UInt32(errands.count)
      errands.append(errand)
      defer { isLooking = true }
      return !isLooking
    }
    if mustStart { look(after: shortestPause) }
  }

  static func remove(_ errand: Errand) {
    lock {
      guard let slot = errand.watchSlot else { return }
      errands.swapAt(Int(slot), errands.count - 1)
      errands[Int(slot)].watchSlot = slot
      errands.removeLast().watchSlot = nil
    }
  }

  /// Ends every errand whose owner is gone, and returns how long finding them took.
  @discardableResult
  static func sweep() -> Duration {
    // Reading a weak reference can end in the owner's release, so it is done outside the lock.
    let start = ContinuousClock.now
    var orphans: [Errand] = []
    var confined: [ObjectIdentifier: [Errand]] = [:]
    for errand in lock({ errands }) {
      if let queue = errand.queue {
        confined[ObjectIdentifier(queue), default: []].append(errand)
      } else if errand.isOrphaned {
        orphans.append(errand)
      }
    }
    let cost = start.duration(to: .now)
    end(orphans)
    for errands in confined.values { sweepOnTheirThread(errands) }
    return cost
  }

  /// Has the thread that some errands share look at their owners. If it has ended, so do they.
  private static func sweepOnTheirThread(_ errands: [Errand]) {
    guard let queue = errands.first?.queue else { return }
    let id = ObjectIdentifier(queue)
    guard lock({ askedQueues.insert(id).inserted }) else { return }
    let willLook = queue.perform {
      lock { _ = askedQueues.remove(id) }
      end(errands.filter(\.isOrphaned))
    }
    guard !willLook else { return }
    lock { _ = askedQueues.remove(id) }
    end(errands)
  }

  private static func end(_ errands: [Errand]) {
    for errand in errands { WorkList.run(errand.succeed()) }
  }

  private static func look(after pause: Duration) {
    DispatchQueue.global(qos: .utility).asyncAfter(deadline: .now() + pause / .seconds(1)) {
      let cost = sweep()
      let goesOn = lock {
        isLooking = !errands.isEmpty
        return isLooking
      }
      if goesOn { look(after: min(max(shortestPause, cost * 100), .seconds(10))) }
    }
  }
}
