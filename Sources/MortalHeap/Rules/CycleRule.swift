import MortalGraph
import MortalSystem

/// Finds groups of objects that only their own strong references keep alive.
///
/// A cycle is proved if typed edges explain every count in it. It is probable if guessed edges
/// make up the difference, and no root reaches it either.
enum CycleRule {
  /// - Parameter awaited: Objects that work still to come has captured without owning them.
  static func leaks(in leaked: LeakedGraph, awaited: Set<Node>) -> [Leak] {
    func suspects(_ groups: [Int], because doubt: String) -> [Leak] {
      leaks(among: groups, in: leaked).map { $0.doubted(because: doubt) }
    }
    let isAwaited = { (group: Int) in
      leaked.groups.members(of: group).contains { awaited.contains(leaked.heapNode($0)) }
    }
    return leaks(among: leaked.heads.filter { !isAwaited($0) }, in: leaked)
      + suspects(
        leaked.heads.filter(isAwaited),
        because: "pending work has a weak or unowned reference to it, and may still break the cycle"
      )
      // Whatever holds such a loop might have broken it in a `deinit` that never got to run.
      + suspects(
        leaked.loopsBehindTestCases,
        because: "a test case also holds it; set that property to nil in tearDown to be sure")
  }

  private static func leaks(among groups: [Int], in leaked: LeakedGraph) -> [Leak] {
    var collector = LeakCollector(rule: .cycle, in: leaked)
    for group in groups {
      let isProved = leaked.isProved(group)
      guard isProved || leaked.overRetainedMembers(of: group).isEmpty else { continue }
      // A loop through raw memory or an unsafe pointer is left to `UnreachableRule`.
      collector.add(loopIn: group, confidence: isProved ? .proved : .probable) { edge in
        leaked.strength(of: edge) != .unsafe
          && leaked.kind(of: leaked.links.target(of: edge)) != .raw
      }
    }
    return collector.leaks
  }
}
