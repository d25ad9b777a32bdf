import MortalGraph
import MortalHeapGraph
import MortalImage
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

  package let cause: Cause
  /// The loop, or the path from the root.
  package let chain: Chain
  /// The way from the loop to the object, if that is not part of it.
  package var tail: Chain?
  package let fix: Fix
}

extension HeapSnapshot {
  /// Explains the objects at some addresses. One that is not in the heap gets no entry.
  ///
  /// It first leaves out every pointer that may be stale. Only an object for which that leaves no
  /// clear reason gets a second look, with most of those pointers.
  package func survivals(at addresses: Set<Address>) -> [Address: Survival] {
    var unexplained = graph.nodes(at: addresses)
    guard !unexplained.isEmpty else { return [:] }
    var snapshot = tellingAuthorsApart()
    let ofOtherTests = OtherTests.staleEdges(to: Set(unexplained), in: snapshot.graph)
    if !ofOtherTests.isEmpty {
      snapshot.graph = snapshot.graph.keepingEdges { !ofOtherTests.contains($0.edge) }
    }

    var answers: [Address: Survival] = [:]
    for stale in [StalePointers.anywhere, .inTheTestRunner] where !unexplained.isEmpty {
      let heap = snapshot.graph.without(stale)
      var analysis = SurvivorAnalysis(heap, isFinal: stale == .inTheTestRunner)
      var reasons: [Node: SurvivorAnalysis.Reason] = [:]
      for node in unexplained { reasons[node] = analysis.reason(for: node) }

      let writer = SurvivalWriter(
        heap: heap, code: snapshot.lookUpCode(Set(reasons.values.flatMap { $0.sites(in: heap) })))
      for (node, reason) in reasons { answers[graph[node].address] = writer.survival(for: reason) }
      unexplained.removeAll { reasons[$0]?.isVague == false }
    }
    return answers
  }
}
