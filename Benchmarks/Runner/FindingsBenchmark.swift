import Foundation

/// Checks that the time of `mortal run` is linear in the number and in the size of the findings.
enum FindingsBenchmark {
  private static let rounds = 5

  @Sendable static func run() throws {
    let mortal = try Workload.mortal()
    let sharing = try [200, 2_000].map { count in
      try Workload.program(named: "sharing-\(count)", text: sharingProgram(findings: count))
    }
    let web = try Workload.program(named: "web", from: "Web.swift")

    print("\n| `mortal run` | Time | Time for a tenth | Ratio | Target |\n|---|---|---|---|---|")
    try compare(
      "2,000 findings that share 200,000 objects", with: mortal,
      small: ([sharing[0]], "200 findings"), large: ([sharing[1]], "2,000 findings"))
    try compare(
      "one strongly connected group of a million objects", with: mortal,
      small: ([web, "100000"], "1 finding"), large: ([web, "1000000"], "1 finding"))
  }

  private typealias Case = (command: [String], summary: String)

  private static func compare(_ title: String, with mortal: String, small: Case, large: Case) throws
  {
    func milliseconds(_ workload: Case) throws -> Double {
      let run = try Measurement(of: [mortal, "run", "--"] + workload.command)
      guard run.output.contains("mortal: \(workload.summary) in") else {
        throw Measurement.Failure(description: "\(title): mortal did not give \(workload.summary)")
      }
      return run.seconds * 1000
    }
    let pairs = try (0..<rounds).map { _ in (try milliseconds(small), try milliseconds(large)) }
    let tenth = pairs.map(\.0).median
    let whole = pairs.map(\.1).median
    print(
      "| \(title) "
        + String(format: "| %.0f ms | %.0f ms | %.1f | 12 |", whole, tenth, whole / tenth)
    )
  }

  /// Each finding needs a class of its own. They all keep one array, with 100 objects for each.
  private static func sharingProgram(findings: Int) -> String {
    let classes = (0..<findings).map { "final class Owner\($0): Owner { var parent: Owner? }" }
    let leaks = (0..<findings).map { "leak(Owner\($0)(shared)) { $0.parent = $0 }" }
    return """
      final class Item {}
      class Owner {
        let items: [Item]
        init(_ items: [Item]) { self.items = items }
      }
      \(classes.joined(separator: "\n"))
      func leak<Leaked>(_ owner: Leaked, closing: (Leaked) -> Void) { closing(owner) }
      func leakAll() {
        let shared = (0..<\(findings * 100)).map { _ in Item() }
        \(leaks.joined(separator: "\n"))
      }
      leakAll()
      """
  }
}
