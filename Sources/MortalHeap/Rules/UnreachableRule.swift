import MortalHeapGraph
import MortalReport
import MortalSystem

/// Finds Swift objects that no root reaches and no cycle explains.
///
/// Where the optimiser may have dropped a variable (see ``RootQuality``), its object looks just
/// like a lost one. A finding then needs a second sign: a loop, or more copies than variables
/// explain.
enum UnreachableRule {
  /// This many equal objects are more than a few dropped variables would hold.
  static let manyCopies = 8

  static func leaks(in leaked: LeakedGraph, besides cycles: [Leak]) -> [Leak] {
    let explained = Set(cycles.lazy.flatMap(\.groups))
    var collector = LeakCollector(rule: .unreachable, in: leaked)
    for group in leaked.heads where !explained.contains(group) {
      let lost = leaked.overRetainedMembers(of: group)
      if let example = lost.first(where: { leaked.kind(of: $0) == .instance }) ?? lost.first {
        collector.add(lost: example, of: group)
      } else {
        collector.add(loopIn: group, confidence: .probable) { _ in true }
      }
    }
    return collector.leaks.compactMap { leak in
      guard let confidence = confidence(of: leak, in: leaked.heap) else { return nil }
      guard confidence == .suspect else { return leak }
      return leak.doubted(because: "a variable that the optimiser removed may have held it")
    }
  }

  /// How sure a finding is, or `nil` if it is most likely a local of the toolchain's own code.
  private static func confidence(of leak: Leak, in heap: HeapGraph) -> Confidence? {
    let hasManyCopies = leak.groups.count >= manyCopies && heap.rootQuality.showsAllWork
    if !leak.loop.isEmpty || hasManyCopies { return .probable }
    if heap.type(of: leak.example).knownLeak != nil { return .probable }
    let isProgramClass = heap.type(of: leak.example).isProgramClass
    return switch heap.rootQuality {
    case .complete: .probable
    case .toolchainMayHaveDroppedPointers: isProgramClass ? .probable : nil
    case .anyCodeMayHaveDroppedPointers, .partial, .missing: isProgramClass ? .suspect : nil
    }
  }
}
