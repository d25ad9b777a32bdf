import MortalGraph

/// Finds groups of objects that only their own strong references keep alive.
///
/// A cycle is proved if typed edges explain every count in it. It is probable if guessed edges
/// make up the difference, and no root reaches it either.
enum CycleRule {
  static func leaks(in leaked: LeakedGraph) -> [Leak] {
    // Whatever holds such a loop might have broken it in a `deinit` that never got to run.
    let behindTests = leaks(among: leaked.loopsBehindTestCases, in: leaked).map { leak in
      var leak = leak
      leak.confidence = .suspect
      leak.doubt = "a test case also holds it; set that property to nil in tearDown to be sure"
      return leak
    }
    return leaks(among: leaked.heads, in: leaked) + behindTests
  }

  private static func leaks(among groups: [Int], in leaked: LeakedGraph) -> [Leak] {
    var chooser = PathChooser(leaked)
    var collector = LeakCollector(rule: .cycle, heap: leaked.heap)
    for group in groups {
      let isProved = leaked.isProved(group)
      guard isProved || leaked.overRetainedMembers(of: group).isEmpty else { continue }
      let loop = chooser.loop(in: group) { edge in
        leaked.strength(of: edge) != .unsafe
          && leaked.kind(of: leaked.links.target(of: edge)) != .raw
      }
      guard let loop else { continue }
      collector.add(
        group: group, confidence: isProved ? .proved : .probable, example: loop[0].source,
        loop: loop, pathToUser: chooser.pathToUser(from: group))
    }
    return collector.leaks
  }
}
