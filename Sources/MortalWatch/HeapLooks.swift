import Dispatch
import MortalSystem

/// Gathers the questions of many checks, so that they share one look at the heap.
enum HeapLooks {
  private struct Request {
    let question: HeapQuestion
    let reply: @Sendable (HeapAnswer) -> Void
  }

  /// How many checks are giving their objects more time, and may soon ask too.
  static let waitingChecks = Guarded(0)

  /// A look is put off for those checks by at most this many steps.
  private static let gatheringSteps = 25
  private static let gatheringStep = Duration.milliseconds(10)

  /// A serial queue gets a thread of its own, even when the shared ones are all blocked.
  private static let queue = DispatchQueue(label: "mortal.looks")
  private static let requests = Guarded<[Request]>([])

  static func ask(_ question: HeapQuestion, reply: @escaping @Sendable (HeapAnswer) -> Void) {
    requests.withLock { $0.append(Request(question: question, reply: reply)) }
    queue.async { look() }
  }

  private static func look() {
    guard requests.withLock({ !$0.isEmpty }) else { return }
    for _ in 0..<gatheringSteps where waitingChecks.withLock({ $0 > 0 }) {
      gatheringStep.blockThread()
    }
    let batch = requests.withLock { requests in
      defer { requests = [] }
      return requests
    }
    let answer = batch.reduce(into: HeapQuestion()) { $0.merge($1.question) }.ask()
    for request in batch { request.reply(answer) }
  }
}
