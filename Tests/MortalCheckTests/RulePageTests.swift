import MortalCheck
import MortalReport
import TestSupport
import Testing

@Suite struct RulePageTests {
  @Test(arguments: Rule.ofSource)
  func theFaultyExampleIsReportedAndTheCuredOneIsNot(rule: Rule) throws {
    let page = try RulePage(rule: rule.rawValue)
    let (faulty, cured) = (try check(page.faulty), try check(page.cured))
    #expect(faulty.findings.map(\.rule) == [rule])
    #expect(faulty.findings.allSatisfy { $0.confidence >= .probable && !$0.chain.isEmpty })
    #expect(cured.lines == [] && cured.summary.problems == [])
  }

  @Test func theManualLinksEveryRule() throws {
    let manual = try Workspace.text(of: "docs/check.md")
    #expect(Rule.ofSource.count == 13)
    #expect(Rule.ofSource.filter { !manual.contains("(rules/\($0.rawValue).md)") } == [])
  }
}
