/// Runs due links in a loop, so that a chain of any length needs only a little stack.
///
/// The library's own links hand their successors back to the loop. A user's callback or `deinit`
/// that settles something starts a loop within the loop, so that its effects are there when its
/// call returns. Only when those nest too deeply does the work wait for the innermost loop.
@usableFromInline
final class WorkList {
  static let depthLimit = 16

  private static let ofThread = ThreadLocal<WorkList>()

  @exclusivity(unchecked) private var depth = 0
  @exclusivity(unchecked) private var postponed = Links()
  /// What the innermost loop runs once nothing else is due.
  @exclusivity(unchecked) private var last = Links()
  /// The actor that a caller further up this thread's stack is isolated to.
  @exclusivity(unchecked) private var actor: ObjectIdentifier?

  /// Runs links, and all that they make due. The caller must be isolated to `actor`, if it gives one.
  @usableFromInline static func run(_ links: consuming Links?, on actor: (any Actor)? = nil) {
    guard let links = consume links, !links.isEmpty else { return }
    ofThread.value(or: WorkList.init).drain(links, on: actor.map(ObjectIdentifier.init))
  }

  /// Has the loop that is running the caller run `link` once nothing else is due.
  static func runLast(_ link: Link) { ofThread.value(or: WorkList.init).last.append(link) }

  private func drain(_ links: consuming Links, on caller: ObjectIdentifier?) {
    guard depth < Self.depthLimit else { return postponed.append(contentsOf: links) }
    let outerActor = actor
    let outerLast = last.takeAll()
    depth += 1
    actor = caller ?? outerActor
    defer {
      depth -= 1
      actor = outerActor
      last = outerLast
    }

    var due = links
    while let successors = runFirst(of: &due) {
      if !postponed.isEmpty { due.prepend(postponed.takeAll()) }
      due.prepend(successors)
      if due.isEmpty, !last.isEmpty { due = last.takeAll() }
    }
  }

  /// Runs and releases one link. Releasing it can postpone more, so that has to happen in here.
  @inline(never)
  private func runFirst(of due: inout Links) -> Links? {
    guard let link = due.popFirst() else { return nil }
    guard let targetActor = link.actor, ObjectIdentifier(targetActor) != actor else {
      return link.fire()
    }
    Mailbox.post(link, to: targetActor)
    return Links()
  }
}

/// Carries links to the actors that they must run on, in order.
///
/// A task for each link would not keep the order, so one task empties each actor's queue.
enum Mailbox {
  private static let lock = Lock()
  /// An actor has an entry for as long as a task is on its way to it. `lock` guards this.
  nonisolated(unsafe) private static var queues: [ObjectIdentifier: [Link]] = [:]

  static func post(_ link: Link, to actor: any Actor) {
    let id = ObjectIdentifier(actor)
    let needsTask = lock {
      defer { queues[id, default: []].append(link) }
      return queues[id] == nil
    }
    guard needsTask else { return }
    // The task leaves the actor between batches, so that a busy sender cannot starve its other work.
    Task.detached {
      while let batch = takeBatch(for: id) { await deliver(batch, on: actor) }
    }
  }

  private static func takeBatch(for id: ObjectIdentifier) -> [Link]? {
    lock {
      guard let batch = queues.removeValue(forKey: id), !batch.isEmpty else { return nil }
      queues[id] = []
      return batch
    }
  }

  private static func deliver(_ batch: [Link], on actor: isolated any Actor) {
    for link in batch { WorkList.run(Links(link), on: actor) }
  }
}

/// Costly work that many events ask for, and that runs once after all of them.
///
/// One token can settle every input of a large combination, which should then be looked through
/// once, and not once for each input. Sharing it is safe: its lock guards the flag.
final class CoalescedWork: @unchecked Sendable {
  private var isRequested = false

  /// Runs `work` when the links that are due now have run, unless a request is waiting already.
  /// Only a running link may call this.
  func request(_ work: @escaping @Sendable () -> Links) {
    let isFirst = Lock(for: self)() {
      defer { isRequested = true }
      return !isRequested
    }
    guard isFirst else { return }
    WorkList.runLast(
      ActionLink(on: .succeeded) {
        Lock(for: self)() { self.isRequested = false }
        return work()
      })
  }
}
