import MortalGraph
import MortalReport

/// Puts the reason for a survivor into words.
struct SurvivalWriter {
  private static let testsVariable = "a variable of the test"

  private let heap: HeapGraph
  private let folder: ChainFolder

  init(heap: HeapGraph, closures: [ClosureSite: ClosureDescription]) {
    let written = closures.mapValues { closure in
      var closure = closure
      if Toolchain.isMadeByTestMacro(closure.title) { closure.isToolchain = true }
      return closure
    }
    self.heap = heap
    folder = ChainFolder(heap: heap, closures: written)
  }

  func survival(for reason: Inquiry.Reason) -> Survival {
    var holder = heap.type(of: reason.start).holder
    if reason.cause == .queuedWork, holder?.kind == .library {
      holder = Holder(.dispatchSource, "work that waits on a queue")
    }
    if reason.cause == .test, let task = holder {
      holder = Holder(.task, task.site == nil ? "Swift Testing" : Self.testsVariable)
    }
    let way = Chain(path: reason.path, from: reason.start, as: holder, folder: folder)
    let end = reason.path.last.map { heap.links.target(of: $0.edge) } ?? reason.start
    func finding(_ chain: Chain, fix: String, isLoop: Bool) -> Finding {
      var finding = Finding(
        rule: .lingering, confidence: .suspect, names: chain.identity, chain: chain.reported,
        fix: fix)
      if isLoop {
        finding.loopLength = chain.length
      } else if !reason.path.isEmpty {
        finding.target = heap.type(of: end).shortName
      }
      return finding
    }
    if !reason.loop.isEmpty {
      let loop = Chain(loop: reason.loop, folder: folder)
      let isUsers = loop.links.contains(where: \.link.isUsers)
      let fix = isUsers ? loop.fix : Advice.fix(forToolchainLeak: way, isLoop: true)
      return Survival(
        cause: .cycle, finding: finding(loop, fix: fix, isLoop: true),
        tail: reason.path.isEmpty ? nil : finding(way, fix: "", isLoop: false))
    }
    let shown =
      reason.wayBack.isEmpty
      ? way
      : Chain(path: reason.path + reason.wayBack, from: reason.start, as: holder, folder: folder)
    let fix = fix(for: reason, holder: holder, way: way)
    return Survival(
      cause: reason.cause, finding: finding(shown, fix: fix, isLoop: !reason.wayBack.isEmpty))
  }

  private func fix(for reason: Inquiry.Reason, holder: Holder?, way: Chain) -> String {
    let (first, last) = (way.links[0].link, way.links[way.links.count - 1].link)
    let capture = last.closure != nil && last.isUsers ? way.weakeningFix + ", or " : ""
    switch reason.cause {
    case .test where holder?.title == Self.testsVariable:
      return "make the object inside the check, since a variable outside it lasts longer"
    case .test
    where first.isUsers && !way.links.contains { $0.link.holderName.hasPrefix("XCTest.") }:
      return
        "set \(first.property) to nil before the check ends, since XCTest never releases a test case"
    case .test:
      return capture
        + "make the object inside the test, since the test framework keeps what it is given"
    case .thread where capture.isEmpty:
      return
        "let the variable that has it go out of scope first; if there is none, look for an unbalanced Unmanaged retain"
    case .lost: return Advice.fix(forToolchainLeak: way, isLoop: false)
    case .queuedWork, .thread: return capture + "wait for that work to end"
    case .task where holder?.isWaitingTask != true:
      return capture + "end the task, and wait for that, when the work ends"
    case .task
    where holder?.traits.contains(.awaitsContinuation) == true
      && holder?.traits.contains(.isCancellable) != true:
      return "resume the continuation on every path, also when the work is cancelled or disposed of"
    case .global where last.closure == nil:
      return last.isUsers ? last.removalFix : first.removalFix(of: last.target)
    default:
      let keeping = Keeping(
        rule: .lingering, confidence: .suspect, start: reason.start, path: reason.path, count: 1,
        retained: [])
      return Advice.fix(for: keeping, holder: holder, chain: way, in: heap)
    }
  }
}
