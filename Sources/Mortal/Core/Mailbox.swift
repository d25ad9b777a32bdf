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
