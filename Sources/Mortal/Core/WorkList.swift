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
    guard let home = link.actor, ObjectIdentifier(home) != actor else { return link.fire() }
    Mailbox.post(link, to: home)
    return Links()
  }
}
