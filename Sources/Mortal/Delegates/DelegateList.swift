/// Any number of delegates, none of which it keeps alive.
///
/// ```swift
/// let listeners = DelegateList<any PlayerListener>()
/// listeners.notify { $0.playerDidStop() }
/// ```
///
/// Delegates may be added and removed on any thread, and during a call.
public final class DelegateList<Delegate> {
  private struct Entry {
    /// Tells this entry from a later one for the same delegate, and gives the order.
    let serial: Int
    let reference: WeakReference<Delegate>
  }

  private var entries: [ObjectIdentifier: Entry] = [:]
  private var nextSerial = 0
  /// The size at which adding next clears out the delegates that are gone.
  private var pruningSize = 16

  /// Creates an empty list.
  public init() {}

  /// How many of the delegates are alive.
  /// - Complexity: O(delegates).
  public var count: Int { lock { entries }.values.count { $0.reference.object != nil } }

  /// Adds an instance of a class at the end, unless it is in the list already.
  /// - Complexity: Amortised O(1).
  public func add(_ delegate: Delegate) {
    let reference = WeakReference(delegate)
    let id = ObjectIdentifier(delegate as AnyObject)
    let isDue = lock {
      // An entry here is for this delegate, which the caller keeps alive, or for one that is gone.
      if entries[id]?.reference.object == nil {
        entries[id] = Entry(serial: nextSerial, reference: reference)
        nextSerial += 1
      }
      return entries.count >= pruningSize
    }
    withExtendedLifetime(delegate) {}
    if isDue { prune() }
  }

  /// Removes a delegate, if it is in the list. A delegate need not do so before it goes.
  /// - Complexity: O(1).
  public func remove(_ delegate: Delegate) {
    let id = ObjectIdentifier(delegate as AnyObject)
    lock { entries[id] = nil }
  }

  /// Calls a closure with each delegate, in the order in which they were added, on this thread.
  ///
  /// One that is removed or released during the call is passed over from then on. One that is added
  /// is first seen by the next call.
  /// - Complexity: O(delegates × log delegates).
  public func notify<Failure>(_ body: (Delegate) throws(Failure) -> Void) throws(Failure) {
    for (id, entry) in lock({ entries }).sorted(by: { $0.value.serial < $1.value.serial }) {
      guard lock({ entries[id]?.serial }) == entry.serial, let delegate = entry.reference.value
      else { continue }
      try body(delegate)
    }
  }

  var storedCount: Int { lock { entries.count } }

  private var lock: Lock { Lock(for: self) }

  /// Reading a weak reference can end in its object's release, so that is done outside the lock.
  private func prune() {
    let gone = lock { entries }.filter { $0.value.reference.object == nil }
    lock {
      for (id, entry) in gone where entries[id]?.serial == entry.serial { entries[id] = nil }
      pruningSize = max(16, 2 * entries.count)
    }
  }
}

// Its lock guards all of its state.
extension DelegateList: @unchecked Sendable where Delegate: Sendable {}
