import Foundation
import TestSupport
import Testing

/// A finding leads with the user's line, and never asks for an edit to a dependency.
@Suite struct AuthorTests {
  @Test func aPromiseThatKeepsItselfLeadsWithTheUsersCallback() throws {
    let findings = try Scenario.findings("promise")
    #expect(findings.map(\.verdict) == ["20 cycle proved"])
    #expect(findings.flatMap(\.chain).map(\.author) == ["dependency", "dependency", "user"])
    #expect(try findings.first?.sourceLine.contains("func begin()") == true)
    #expect(findings.flatMap(\.changes).map(\.action) == ["endWork"])
  }

  @Test func textFoldsARunOfADependencysLinks() throws {
    let text = try Scenario.text("promise").errors
    #expect(text.contains("\n   at Tests/Fixtures/Findings/Dependents.swift:4\n"))
    #expect(text.contains(".callbacks[…]  (and 1 more link in App)"))
    #expect(!text.contains("Pledge.swift:"))
  }

  @Test func theUserCanClaimAFolder() throws {
    let findings = try Scenario.findings("promise", options: ["--own", "checkouts/pledge"])
    #expect(findings.flatMap(\.chain).map(\.author) == ["user", "user"])
    #expect(findings.flatMap(\.changes).first?.action == "captureWeakly")
  }

  @Test func aNameThatMatchesNothingGetsANote() throws {
    let text = try Scenario.text("promise", options: ["--own", "./.build/checkouts,Pledg"]).errors
    #expect(text.matches(of: /'(\S+)' is not the module or folder/).map(\.1) == ["Pledg"])
  }

  @Test func aNameCannotBeBothOwnAndADependency() throws {
    let result = try Scenario.text("promise", options: ["--own", "App", "--dependency", "App"])
    #expect(result.errors.contains("both --own and --dependency"))
    #expect(result.status == 2)
  }

  @Test func theUserCanDisownAModule() throws {
    let findings = try Scenario.findings("debouncer", options: ["--dependency", "Other,App"])
    #expect(findings.map(\.verdict) == ["1 cycle proved"])
    #expect(!findings.flatMap(\.chain).map(\.author).contains("user"))
  }

  @Test(arguments: Scenario.builds) func aTaskIsNamedByTheUsersInnermostFrame(flags: [String])
    throws
  {
    let findings = try Scenario.findings("awaitedPromise", flags)
    #expect(findings.map(\.verdict) == ["20 stuck-task probable"])
    #expect(findings.first?.chain.first?.holder == "a task suspended in Checkout.fetchQuote()")
    #expect(findings.first?.chain.first?.stack?.first?.author == "dependency")
  }

  @Test(.enabled(if: RunningService.canBeLookedAt, "needs to trace"))
  func aFixNamesThePropertyThatALockedBoxIsIn() throws {
    let service = try Scenario.running("lockedBox")
    let fixes = try JSONReport.answering("why", "Ticket", service.id).findings.map(\.fix)
    #expect(
      fixes == [
        "remove each Ticket from Office.tickets when its work ends, or limit how many it keeps"
      ])
  }

  @Test func theIdiomsOfSwiftNIOHaveFixesOfTheirOwn() throws {
    let program = try Fixture.swift("Tests/Fixtures/Loops", ["-g", "-module-name", "NIOCore"])
    let findings = try JSONReport.of([program], options: ["--own", "Fixtures/Loops"]).report
      .findings
    #expect(
      findings.map(\.verdict).sorted() == [
        "10 cycle proved", "10 cycle proved", "10 lingering suspect",
      ])
    for words in [
      "handlerRemoved(context:)", "succeed or fail the promise",
      "keep the RepeatedTask, and cancel it",
    ] {
      #expect(findings.count { $0.fix.contains(words) } == 1, "\(words): \(findings.map(\.fix))")
    }
  }

  @Test(arguments: ["Runtime", "Observation"]) func aModuleMayHaveTheNameOfOneOfTheToolchains(
    name: String
  ) throws {
    let program = try Fixture.swift("Tests/Fixtures/Minimal", ["-module-name", name])
    let (report, result) = try JSONReport.of([program])
    #expect(report.findings.map(\.toolchain) == [false, false])
    #expect(result.status == 1)
  }
}
