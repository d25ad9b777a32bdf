import MortalSystem
import MortalWatch

/// The objects that one test, or one `expectNoLeaks`, has tracked.
final class LeakCheck: Sendable {
  private struct State {
    var objects: [TrackedObject] = []
    /// Those that were alive when it closed. A look at the heap reads these to tell whose they are.
    var survivors: [TrackedObject] = []
    var hasTracked = false
    var isOpen = true
  }

  @TaskLocal static var current: LeakCheck?

  let wait: Duration

  private let outer: LeakCheck?
  private let state = Guarded(State())

  init(wait: Duration?, inside outer: LeakCheck?) {
    self.wait = wait ?? outer?.wait ?? .seconds(1)
    self.outer = outer
  }

  /// Whether this check, or one inside it, was ever given an object.
  var hasTracked: Bool { state.withLock { $0.hasTracked } }

  /// Tracks an object in the innermost check that is still open, and returns whether there is one.
  func track(_ object: AnyObject, and parts: TrackedParts?, wait: Duration?, at site: Site) -> Bool
  {
    let limit = wait ?? self.wait
    let found =
      parts?.track(in: object, at: site, wait: limit) ?? [
        TrackedObject(object, at: site, wait: limit)
      ]
    let isOpen = state.withLock { state in
      guard state.isOpen else { return false }
      state.objects += found
      return true
    }
    guard isOpen else { return outer?.track(object, and: parts, wait: wait, at: site) ?? false }
    var check = Optional(self)
    while let inner = check {
      inner.state.withLock { $0.hasTracked = true }
      check = inner.outer
    }
    return true
  }

  /// Takes no more objects, and returns those that are alive, apart from what `error` has to keep.
  func close(after error: (any Error)? = nil) -> [TrackedObject] {
    var alive = state.withLock { state in
      state.isOpen = false
      defer { state.objects = [] }
      return state.objects
    }
    alive.removeAll { !$0.isAlive }
    if !alive.isEmpty { state.withLock { [alive] in $0.survivors = alive } }
    guard let error, !alive.isEmpty else { return alive }
    let held = Set(OwnedObjects(in: error).objects.map { TrackedObject.ID(of: $0.object) })
    return alive.filter { !held.contains($0.id) }
  }
}
