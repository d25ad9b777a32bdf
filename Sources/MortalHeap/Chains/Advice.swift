/// What to do about an object that a holder keeps.
enum Advice {
  static let lostObject =
    "balance each Unmanaged.passRetained or retain() of it with a release, "
    + "and deinitialize raw memory that holds it before freeing that"

  /// - Parameter path: From the leaked object to one of the user's.
  static func fix(forToolchainLeak path: Chain, isLoop: Bool) -> String {
    if let known = path.links.lazy.compactMap({ Toolchain.knownLeak(of: $0.link.holderName) }).first
    {
      return known.fix(path.weakeningFix)
    }
    guard isLoop else { return lostObject }
    return
      "empty the \(path.links[0].link.shortHolderName) before its last use ends, since you cannot break the toolchain's own cycle"
  }

  static func fix(for keeping: Keeping, holder: Holder?, chain: Chain, in heap: HeapGraph) -> String
  {
    let capture = chain.links.last.flatMap {
      $0.link.closure != nil && $0.link.isUsers ? chain.weakeningFix : nil
    }
    if keeping.rule == .dangling {
      return chain.links.last?.link.closure != nil
        ? "capture it weakly, or remove the closure before its object goes"
        : "make it weak, or clear it before its object goes"
    }
    if keeping.rule == .stuckTask {
      guard keeping.isLoop else {
        return holder?.traits.contains(.isCancellable) == true
          ? "finish the stream, or cancel the task, before letting go of the last way to do so"
          : "resume the continuation on every path, also when the work is cancelled or disposed of"
      }
      return
        "only the task keeps what could wake it: capture that weakly and keep no strong reference across "
        + "the await, or end the task before letting go of it"
    }
    // Whatever holds the owner, an object that lies in one of its properties can be taken out.
    if keeping.rule != .lingering, holder != nil, let last = chain.links.last?.link, last.isUsers,
      last.closure == nil
    {
      return last.removalFix
    }
    let ending =
      switch holder?.kind {
      case .timer:
        "invalidate the timer and use Mortal's WeakTimer, since on Linux a Timer never releases its block"
      case .dispatchSource where holder?.title == "asyncAfter": "use Mortal's WeakTimer"
      case .dispatchSource where holder?.title == Frameworks.sleepTimer:
        "a cancelled sleep keeps its timer until its deadline, so this ends by itself; shorter timeouts keep less"
      case .dispatchSource: "cancel the source when the work ends"
      case .observer: "remove the observer when the work ends"
      case .task where keeping.rule != .lingering:
        "have the task let go of it, or end the task; a task group keeps each result until it is taken"
      case .task:
        "cancel the task when the work ends; deinit cannot while the task keeps the object"
      case nil where heap.kind(of: keeping.start) == .raw:
        "nothing points at it; look for a malloc or an allocate() with no matching free"
      case nil: "nothing in use holds it; 'mortal leaks' shows the leak"
      default: capture ?? "clear or shrink what holds it when the work ends"
      }
    guard let capture, capture != ending, holder != nil else { return ending }
    return "\(capture), or \(ending)"
  }
}
