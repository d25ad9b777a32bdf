import MortalCheck
import MortalReport
import TestSupport
import Testing

@Suite struct RulePageTests {
  @Test(arguments: Rule.ofSource)
  func theFaultyExampleIsReportedAndTheCuredOneIsNot(rule: Rule) throws {
    let page = try RulePage(rule: rule.rawValue)
    let faulty = try check(page.faulty)
    let cured = try check(page.cured)
    #expect(faulty.findings.map(\.rule) == [rule])
    let finding = try #require(faulty.findings.first)
    let isDeclaredCycle = rule == .closureCycle || rule == .strongBackReference
    #expect(finding.confidence == (isDeclaredCycle ? .proved : .probable))
    #expect(!finding.chain.isEmpty)
    #expect(finding.fix.changes.allSatisfy { $0.location != nil })
    #expect(cured.lines == [])
    #expect(cured.summary.problems == [])
  }

  @Test func theManualLinksEveryRule() throws {
    let manual = try Workspace.text(of: "docs/check.md")
    let linkCount = manual.split(separator: "\n").count { $0.contains("](rules/") }
    #expect(linkCount == Rule.ofSource.count)
    #expect(Rule.ofSource.filter { !manual.contains("(rules/\($0.rawValue).md)") } == [])
  }
}
