import MortalHeapGraph
import MortalReport

/// Puts the reason for a survivor into words.
struct SurvivalWriter {
  private let heap: HeapGraph
  private let folder: ChainFolder

  init(heap: HeapGraph, code: CodeDescriptions) {
    // Nobody wrote the closures that `@Test` wraps a test in.
    let written = code.mapValues { closure in
      var closure = closure
      if closure.function?.isMadeByTestMacro == true { closure.isToolchain = true }
      return closure
    }
    self.heap = heap
    folder = ChainFolder(heap: heap, code: written)
  }

  func survival(for reason: SurvivorAnalysis.Reason) -> Survival {
    let root = shownRoot(for: reason)
    let way = FoldedChain(path: reason.path, from: reason.start, as: root, folder: folder)
    let target = reason.path.last.map { heap.type(of: heap.target(of: $0)).shortName }
    let path = target.map { way.reported(as: .path(target: $0)) }

    if !reason.loop.isEmpty {
      let loop = FoldedChain(loop: reason.loop, folder: folder)
      let fix =
        loop.isUsers
        ? LeakAdvice.fix(forLoop: loop)
        : LeakAdvice.fix(forForeignLeak: reason.path.isEmpty ? loop : way, isLoop: true)
      return Survival(
        cause: .cycle, chain: loop.reportedAsLoop, tail: path,
        fix: fix)
    }
    var chain = path ?? way.reported(as: .fromLostObject)
    if path == nil { chain.links[0].phrase = "" }
    if !reason.wayBack.isEmpty {
      let round = FoldedChain(
        path: reason.path + reason.wayBack, from: reason.start, as: root, folder: folder)
      chain = .loop(round.links.map(\.reported))
    }
    return Survival(cause: reason.cause, chain: chain, fix: fix(for: reason, root: root, way: way))
  }

  private func shownRoot(for reason: SurvivorAnalysis.Reason) -> Root? {
    guard let root = heap.root(at: reason.start) else { return nil }
    return switch reason.cause {
    case .queuedWork where root.kind == .library: .queuedWork
    case .test: root.site == nil ? .testRunner : .testVariable
    default: root
    }
  }

  private func fix(for reason: SurvivorAnalysis.Reason, root: Root?, way: FoldedChain) -> Fix {
    let first = way.links[0]
    let last = way.links[way.links.count - 1]
    let capture = last.weakeningOfCapture
    let task = root?.suspendedTask
    switch reason.cause {
    case .test where root == .testVariable:
      return Fix(
        .init(
          .restructure,
          advice: "make the object inside the check, since a variable outside it lasts longer"))
    case .test where first.isUsers && !way.links.contains { $0.holderType?.isFromXCTest == true }:
      let advice =
        "set \(first.property) to nil before the check ends, since XCTest never releases a test case"
      return Fix(.init(.clear, first.property, advice: advice))
    case .test:
      let advice =
        "make the object inside the test, since the test framework keeps what it is given"
      return Fix(capture + [.init(.restructure, advice: advice)])
    case .thread where capture.isEmpty:
      return Fix(
        .init(.restructure, advice: "let the variable that holds the object go out of scope first"),
        hint: "if no variable holds it, look for an unbalanced Unmanaged retain")
    case .lost:
      return LeakAdvice.fix(forForeignLeak: way, isLoop: false)
    case .queuedWork, .thread:
      return Fix(capture + [.init(.investigate, advice: "wait for that work to end")])
    case .task where task?.awaits == nil:
      return Fix(
        capture + [.init(.endWork, advice: "when the work ends, end the task and await it")])
    case .task where task?.awaits == .continuation && task?.isCancellable == false:
      return TaskAdvice(task: task, chain: way).forStuckTask(keepsItsWaker: false)
    case .global where last.closure == nil:
      return (last.isUsers ? last : first).removal(of: last.target)
    default:
      return PathAdvice(
        root: root, start: heap.type(of: reason.start),
        end: heap.type(of: reason.path.last.map(heap.target(of:)) ?? reason.start), chain: way
      )
      .forLingeringObject
    }
  }
}
