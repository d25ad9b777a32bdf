import Dispatch
import Synchronization

/// Gathers the survivors of many checks, so that they share one look at the heap.
enum Lookout {
  private struct Request {
    let objects: [TrackedObject.ID]
    let reply: @Sendable ([Explanation]) -> Void
  }

  /// How many checks are giving their objects more time, and may soon ask too.
  static let waitingChecks = Atomic(0)

  /// A look is put off for those checks by at most this many steps.
  private static let gatheringSteps = 25
  private static let gatheringStep = Duration.milliseconds(10)

  /// A serial queue gets a thread of its own, even when the shared ones are all blocked.
  private static let queue = DispatchQueue(label: "mortal.lookout")
  private static let requests = Guarded<[Request]>([])

  static func explain(
    _ objects: [TrackedObject.ID], reply: @escaping @Sendable ([Explanation]) -> Void
  ) {
    requests.withLock { $0.append(Request(objects: objects, reply: reply)) }
    queue.async { look() }
  }

  private static func look() {
    guard requests.withLock({ !$0.isEmpty }) else { return }
    for _ in 0..<gatheringSteps where waitingChecks.load(ordering: .relaxed) > 0 {
      gatheringStep.blockThread()
    }
    let batch = requests.withLock { requests in
      defer { requests = [] }
      return requests
    }
    var answers = Explanation.all(for: batch.flatMap(\.objects))[...]
    for request in batch {
      request.reply(Array(answers.prefix(request.objects.count)))
      answers = answers.dropFirst(request.objects.count)
    }
  }
}
