import MortalHeapGraph
import MortalReport
import MortalSystem

/// What to do about objects that a root keeps. A new rule gets its fix here.
struct PathAdvice {
  static let resumeContinuation = Fix(
    .init(
      .endWork,
      advice:
        "resume the continuation on every path, also when the work is cancelled or disposed of"))

  /// `nil` if the path begins at a block that nothing in use holds.
  let root: Root?
  let start: NodeType
  let chain: FoldedChain

  func fix(for rule: Rule, isLoop: Bool) -> Fix {
    switch rule {
    case .dangling: forDanglingReference
    case .stuckTask: forStuckTask(keepsItsWaker: isLoop)
    case .lingering: endingTheWork(isLingering: true)
    default: removal ?? endingTheWork(isLingering: false)
    }
  }

  private var forDanglingReference: Fix {
    guard let last = chain.links.last, let closure = last.closure else {
      let property = chain.links.last?.property
      return Fix(
        .init(.declareWeak, property, advice: "make it weak"),
        .init(.clear, property, advice: "clear it before its object goes"))
    }
    return Fix(
      .init(.captureWeakly, last.variable, at: closure.location, advice: "capture it weakly"),
      .init(.clear, advice: "remove the closure before its object goes"))
  }

  private func forStuckTask(keepsItsWaker: Bool) -> Fix {
    if keepsItsWaker {
      let advice =
        "only the task keeps what could wake it: capture that weakly and keep no strong reference across the await"
      return Fix(
        .init(.captureWeakly, at: chain.links.compactMap(\.reported.location).last, advice: advice),
        .init(.endWork, advice: "end the task before letting go of it"))
    }
    guard root?.suspendedTask?.isCancellable == true else { return Self.resumeContinuation }
    return Fix(
      .init(
        .endWork,
        advice: "finish the stream, or cancel the task, before letting go of the last way to do so")
    )
  }

  /// Whatever holds the owner, an object that lies in one of its properties can be taken out.
  private var removal: Fix? {
    guard root != nil, let last = chain.links.last, last.isUsers, last.closure == nil else {
      return nil
    }
    return last.removal(of: last.target)
  }

  /// Has the root let go, or else has the closure before the object capture it weakly.
  private func endingTheWork(isLingering: Bool) -> Fix {
    guard let root else { return forUnheldStart }
    let capture = chain.links.last?.weakeningOfCapture ?? []
    func fix(_ action: Fix.Action, _ advice: String, hint: String? = nil) -> Fix {
      Fix(capture + [.init(action, advice: advice)], hint: hint)
    }
    switch root {
    case .timer:
      return fix(
        .endWork,
        "invalidate the timer and use Mortal's WeakTimer, since on Linux a Timer never releases its block"
      )
    case .dispatchSource(.asyncAfter):
      return fix(.restructure, "use Mortal's WeakTimer")
    case .dispatchSource(.sleep):
      return fix(
        .investigate,
        "a cancelled sleep keeps its timer until its deadline, so this ends by itself",
        hint: "shorter timeouts keep less")
    case .dispatchSource:
      return fix(.endWork, "cancel the source when the work ends")
    case .observer:
      return fix(.endWork, "remove the observer when the work ends")
    case _ where root.kind == .task && isLingering:
      return fix(
        .endWork, "cancel the task when the work ends",
        hint: "deinit cannot while the task keeps the object")
    case _ where root.kind == .task:
      return fix(
        .endWork, "have the task let go of it, or end the task",
        hint: "a task group keeps each result until it is taken")
    default:
      return capture.isEmpty
        ? fix(.clear, "clear or shrink what holds it when the work ends") : Fix(capture)
    }
  }

  private var forUnheldStart: Fix {
    guard start.kind == .raw else {
      return Fix(
        .init(.investigate, advice: "'mortal leaks' shows the leak"),
        cause: "nothing in use holds it")
    }
    return Fix(
      .init(.release, advice: "look for a malloc or an allocate() with no matching free"),
      cause: "nothing points at it")
  }
}
