import MortalGraph
import MortalReport

/// Why one object, which should have been freed by now, is still alive.
package struct Survival {
  package enum Cause: String, Codable, Sendable {
    case cycle, global, task, timer, dispatchSource, observer, thread
    /// Work that would run, and perhaps let go, if it were given a thread.
    case queuedWork
    /// A variable or an argument of a test, or a property of a test case.
    case test
    /// A retain with no release, or a leak in the toolchain.
    case lost
  }

  package var cause: Cause
  /// The loop, or the path from the holder.
  package var finding: Finding
  /// The way from the loop to the object, if that is not part of it.
  package var tail: Finding?
}

extension HeapSnapshot {
  /// Explains the objects at some addresses. One that is not in the heap gets no entry.
  package func survivals(at addresses: Set<UInt>) -> [UInt: Survival] {
    var open = graph.nodes(at: addresses)
    var answers: [UInt: Survival] = [:]
    for doubt in [StalePointers.anywhere, .inTheTestRunner] where !open.isEmpty {
      var inquiry = Inquiry(graph.without(doubt), isFinal: doubt == .inTheTestRunner)
      let reasons = open.compactMap { node in inquiry.reason(for: node).map { (node, $0) } }
      let closures = describe(Set(reasons.flatMap { $1.sites(in: inquiry.heap) }))
      let writer = SurvivalWriter(heap: inquiry.heap, closures: closures)
      for (node, reason) in reasons { answers[graph[node].address] = writer.survival(for: reason) }
      let settled = Set(reasons.filter { !$1.isVague }.map(\.0))
      open.removeAll(where: settled.contains)
    }
    return answers
  }
}

extension HeapGraph {
  func nodes(at addresses: Set<UInt>) -> [Node] {
    addresses.isEmpty ? [] : links.nodes.filter { addresses.contains(self[$0].address) }
  }
}
