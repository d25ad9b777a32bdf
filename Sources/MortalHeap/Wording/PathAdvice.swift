import MortalHeapGraph
import MortalReport

/// What to do about objects that a root keeps. A new rule gets its fix here.
struct PathAdvice {
  /// `nil` if the path begins at a block that nothing in use holds.
  let root: Root?
  let start: NodeType
  let end: NodeType
  let chain: FoldedChain

  var task: TaskAdvice { TaskAdvice(task: root?.suspendedTask, chain: chain) }

  /// - Parameter kept: What the path keeps, which may show an idiom.
  func fix(for path: RetainPath, keeping kept: @autoclosure () -> Set<Idiom.Landmark>) -> Fix {
    if let pile = path.pile { return task.fix(forPile: pile) }
    if let place = path.lostAt { return Self.fix(forBlocksLostAt: place) }
    if !path.lostSizes.isEmpty { return Self.fix(forLostBlocks: path.lostSizes) }
    if path.isQueuedWork { return Self.forQueuedWork }
    return switch path.rule {
    case .dangling: forDanglingReference
    case .stuckTask:
      TaskAdvice(task: root?.suspendedTask, chain: chain, kept: kept()).forStuckTask(
        keepsItsWaker: path.isLoop)
    case .deepDeinit: forDeepChain
    case .task: Fix()
    case .lingering: forLingeringObject
    default:
      Idiom.backlogs.fix(given: chain.landmarks.union(kept())) ?? removal
        ?? endingTheWork(ofTask: task.forHolder)
    }
  }

  static func fix(forPinning pinning: Slices.Pinning, or other: Fix) -> Fix {
    let copying = Fix.Change(.restructure, advice: "store a copy of just the part that you need")
    return Fix(
      [copying] + other.changes.prefix(1),
      cause:
        "small slices pin large storage: they use \(pinning.shownBytes.asByteCount), and keep \(pinning.storageBytes.asByteCount)"
    )
  }

  static func hint(aboutSleepsIn callers: [String]) -> String {
    let shown = callers.prefix(8)
    let rest =
      callers.count > shown.count
      ? ", and \((callers.count - shown.count).counting("more function"))" : ""
    return "the program calls sleep in " + shown.joined(separator: ", ") + rest
  }

  private static let forQueuedWork = Fix(
    .init(.investigate, advice: "find what blocks the queue"),
    .init(.restructure, advice: "limit how much work may wait in it"),
    cause: "work is added to a Dispatch queue faster than it runs")

  static func fix(forBlocksLostAt location: SourceLocation) -> Fix {
    Fix(
      .init(
        .release, at: location,
        advice: "free what is allocated at \(location.shortText), on every path"),
      cause: "nothing points at these blocks")
  }

  private static func fix(forBlocksLostAt place: LostMemoryRule.Place) -> Fix {
    let what = place.callee.map { "what \($0) allocates for" } ?? "what is allocated in"
    let freeing = "free \(what) \(place.frame.function)"
    let advice =
      place.isProgramsToFree
      ? "\(freeing), on every path"
      : "\(freeing), if its documentation asks for that. If not, the toolchain loses it, so call that less often"
    return Fix(
      .init(.release, at: place.frame.location, advice: advice),
      cause: "nothing points at these blocks")
  }

  /// - Parameter counts: How many blocks there are of each size.
  private static func fix(forLostBlocks counts: [Int: Int]) -> Fix {
    let total = counts.reduce(0) { $0 + $1.key * $1.value }
    let common = counts.filter { 20 * $0.key * $0.value >= total }
    let isMostOfIt = 4 * common.reduce(0) { $0 + $1.key * $1.value } >= 3 * total
    let sizes =
      isMostOfIt
      ? "about " + common.keys.sorted().map(\.asByteCount).joined(separator: " and ")
      : [counts.keys.min(), counts.keys.max()].compactMap { $0?.asByteCount }.joined(
        separator: " to ")
    return Fix(
      .init(
        .release, advice: "look for a malloc or an allocate() of that size with no matching free"),
      cause: "nothing points at these blocks of \(sizes)")
  }

  var forLingeringObject: Fix { endingTheWork(ofTask: task.forLingeringObject) }

  private var forDeepChain: Fix {
    let link = chain.links.first { $0.isUsers && !$0.field.isEmpty }
    if start.kind == .carrier || start.mark == .deinitialised("box") {
      return Fix(
        .init(
          .restructure,
          advice:
            "before letting go of the chain, walk it in a loop that overwrites the only variable that holds it"
        ),
        cause: "its links are the cases of an indirect enum, or closures that capture each other")
    }
    return Fix(
      .init(
        .restructure, link?.property, at: link?.location,
        advice:
          "in deinit, take \(link?.property ?? "the next object") out of each object in a loop, so that no deinit runs inside another"
      ))
  }

  private var forDanglingReference: Fix {
    guard let last = chain.links.last, let closure = last.closure else {
      let link = chain.links.last
      let isConstant = link?.field.isConstant == true
      let weakening = Fix.Change(
        .declareWeak, link?.property, at: link?.location,
        advice: isConstant ? "make it a weak var" : "make it weak")
      let clearing = Fix.Change(
        .clear, link?.property, at: link?.location, advice: "clear it before its object is freed")
      return Fix(link?.clearableProperty == nil ? [weakening] : [weakening, clearing])
    }
    return Fix(
      .init(.captureWeakly, last.variable, at: closure.location, advice: "capture it weakly"),
      .init(.clear, advice: "remove the closure before its object is freed"))
  }

  /// Whatever holds the owner, an object that lies in one of the user's properties can be taken
  /// out. A dependency's locked box or cache may lie between the two.
  private var removal: Fix? {
    guard root != nil, let position = chain.links.lastIndex(where: { $0.author == .user }) else {
      return nil
    }
    let link = chain.links[position]
    let container = chain.links[(position + 1)...]
    guard link.closure == nil, container.allSatisfy({ $0.closure == nil && !$0.isRawMemory }) else {
      return nil
    }
    let isInContainer =
      container.contains { $0.field.hasElement } || end.isCollection && !link.field.hasElement
    guard link.isUsers || link.root?.kind == .global && (isInContainer || link.field.hasElement)
    else { return nil }
    guard link.field.isConstant, !isInContainer else {
      return link.removal(
        of: end.valueName == nil ? chain.links.last?.target : end, isInContainer: isInContainer)
    }
    // A constant lasts as long as its holder, so that is what must go.
    let changeable = chain.links[..<position].last { !$0.field.isConstant }
    guard let changeable, changeable.isUsers, changeable.closure == nil else {
      return link.removal(of: link.target)
    }
    return changeable.removal(of: changeable.target)
  }

  /// Has the root let go, or else has the closure before the object capture it weakly.
  private func endingTheWork(ofTask forTask: Fix) -> Fix {
    guard let root else { return forUnheldStart }
    let capture = chain.links.last?.weakeningOfCapture ?? []
    func fix(_ action: Fix.Action, _ advice: String, hint: String? = nil) -> Fix {
      Fix(capture + [.init(action, advice: advice)], hint: hint)
    }
    if root.kind != .task,
      let handover = Idiom.handovers.fix(given: chain.landmarks.union(handlerOfFile))
    {
      return Fix(capture + handover.changes)
    }
    switch root {
    case .timer:
      return fix(
        .endWork,
        "invalidate the timer and use Mortal's WeakTimer, since on Linux a Timer never releases its block"
      )
    case .repeatedTask:
      // With a weak capture the task would go on for ever, and so leak itself.
      return Fix(
        .init(.endWork, advice: "keep the RepeatedTask, and cancel it when the work ends"),
        hint: "deinit cannot cancel it, since the task keeps the object alive")
    case .dispatchSource(.asyncAfter):
      return fix(.restructure, "use Mortal's WeakTimer")
    case .dispatchSource(.sleep):
      return fix(.endWork, "end the tasks that sleep when their work ends")
    case .dispatchSource(.cancelledSleep):
      return Fix(
        .init(.restructure, advice: "use shorter timeouts"),
        cause: "a cancelled sleep keeps its timer until its deadline")
    case .dispatchSource:
      return fix(.endWork, "cancel the source when the work ends")
    case .observer:
      return fix(.endWork, "remove the observer when the work ends")
    case _ where root.kind == .task:
      return forTask
    case .global where !chain.links.contains { $0.author == .user }:
      return Fix(
        .init(
          .investigate,
          advice: "if it keeps growing, look for work that you start there and never end or close"),
        cause: "a library keeps this for its own work")
    case .global where capture.isEmpty:
      // Whether the global is a `let` is not known.
      return fix(.restructure, "have \(root.shortTitle) let go of it when the work ends")
    default:
      return capture.isEmpty
        ? fix(.restructure, "have what holds it let go when the work ends") : Fix(capture)
    }
  }

  /// A `FileHandle` gives its handler to a dispatch source, which the user never sees.
  private var handlerOfFile: Set<Idiom.Landmark> {
    guard chain.landmarks.contains(.code(of: "FileHandle")) else { return [] }
    return [
      .property(root == .dispatchSource(.write) ? "writeabilityHandler" : "readabilityHandler")
    ]
  }

  private var forUnheldStart: Fix {
    guard start.kind == .raw else {
      return Fix(
        .init(.investigate, advice: "run 'mortal leaks' to see why"),
        cause: "it has leaked, since nothing in use holds it")
    }
    return Fix(
      .init(.release, advice: "look for a malloc or an allocate() with no matching free"),
      cause: "nothing points at it")
  }
}
