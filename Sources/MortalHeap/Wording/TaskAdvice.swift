import MortalHeapGraph
import MortalReport
import MortalSystem

/// What to do about a task, given its state. A task that is cancelled is never to be cancelled.
struct TaskAdvice {
  static let resumeContinuation = Fix(
    .init(
      .endWork,
      advice:
        "resume the continuation on every path, also when the work is cancelled or disposed of"))

  private static let hearCancellation = Fix(
    .init(
      .restructure,
      advice:
        "wrap the wait in withTaskCancellationHandler, and resume the continuation from its handler"
    ),
    cause: "the task was cancelled, but that does not wake it")

  let task: SuspendedTask?
  let chain: FoldedChain
  /// What the task keeps, which may show what it waits for.
  var kept: Set<Idiom.Landmark> = []

  private var capture: [Fix.Change] { chain.links.last?.weakeningOfCapture ?? [] }
  private var isCancelledInVain: Bool { task?.isCancelled == true && task?.awaits == .continuation }

  /// The function of a dependency's that the user's code has called, and that waits.
  private var awaitedFunction: String? {
    guard let task, task.namingFrame > 0 else { return nil }
    return task.frames[task.namingFrame - 1].function
  }

  func forStuckTask(keepsItsWaker: Bool) -> Fix {
    let owner = awaitedFunction?.split(separator: ".").first.map {
      Idiom.Landmark.code(of: String($0))
    }
    if task?.isCancellable != true,
      let known = Idiom.waits.fix(given: kept.union([owner].compactMap(\.self)))
    {
      return known
    }
    if isCancelledInVain, awaitedFunction == nil { return Self.hearCancellation }
    if keepsItsWaker {
      let location = chain.links.last { $0.author == .user && $0.holderType == nil }?.location
      return Fix(
        .init(
          .captureWeakly, at: location,
          advice: "capture that object weakly, and do not unwrap it with guard let before the await"
        ),
        .init(.endWork, advice: "end the task before letting go of the object"),
        cause: "the task owns the only object that can resume it")
    }
    if task?.isCancellable == true {
      return Fix(
        .init(
          .endWork,
          advice:
            "finish the stream, or cancel the task, before you drop the last reference to its continuation or to the task"
        ))
    }
    if task?.awaits == .task, let frame = chain.links.first?.task?.asyncLets.last?.namingFrame {
      return Fix(
        .init(
          .endWork, at: frame.location, advice: "resume what the async let waits for on every path"),
        cause: "it awaits an async let, which is stuck in \(frame.function)")
    }
    guard let awaitedFunction else { return Self.resumeContinuation }
    return Fix(
      .init(.endWork, advice: "complete or fail what it waits for on every path"),
      cause: "\(awaitedFunction) will never return")
  }

  var forLingeringObject: Fix {
    if isCancelledInVain { return Self.hearCancellation }
    if task?.isCancelled == true {
      return Fix(
        capture + [
          .init(.restructure, advice: "pass the cancellation on with withTaskCancellationHandler")
        ],
        cause: "the task was cancelled, but the task that it awaits is still running")
    }
    return Fix(
      capture + [.init(.endWork, advice: "cancel the task when the work ends")],
      hint: "deinit cannot cancel it, since the task keeps the object alive")
  }

  /// For `why` and `diff`, whose object may be the task itself.
  var forHolder: Fix {
    if isCancelledInVain { return Self.hearCancellation }

    let advice =
      chain.links.last?.target == nil
      ? "end each of these tasks when its work ends" : "have the task let go of it, or end the task"
    return Fix(capture + [.init(.endWork, advice: advice)])
  }

  func fix(forPile pile: TaskPileRule.Kind) -> Fix {
    switch pile {
    case .ownerGone:
      Fix(
        .init(
          .endWork,
          advice:
            "store the task in its owner, cancel it in deinit, and leave any loop when Task.isCancelled"
        ),
        cause: "each task captured its owner weakly, and still waits although the owner is gone")
    case .cancelledButWaiting:
      Self.hearCancellation
    case .awaitingCancellation:
      Fix(
        .init(.endWork, advice: "finish what each child waits for when its work ends"),
        cause: "only the cancellation of their group can wake them")
    case .uncollected:
      Fix(
        .init(
          .restructure, advice: "use withDiscardingTaskGroup or withThrowingDiscardingTaskGroup"),
        .init(.restructure, advice: "take the results with next()"),
        cause: "a task group keeps each finished child until its result is taken")
    }
  }
}
