/// `mortal test`: runs `swift test`, and charges each leak to the tests that made it.
package enum TestCommand {
  package static let command = Command(syntax, action: test)

  private static let syntax = Syntax(
    name: "mortal test", overview: "Run a package's tests, and name the tests that leak.",
    operands: "[-- <arguments of swift test> ...]", options: TracedRun.options, passesWordsOn: true,
    discussion: """
      EXAMPLES:
        mortal test
        mortal test -- --filter CartTests
        mortal test --baseline leaks.json -o leaks.sarif

      \(TracedRun.exitStatuses)
      """)

  private static func test(_ arguments: Arguments) throws -> ExitStatus {
    var run = try TracedRun(arguments)
    run.recording = .tests
    return try run.run(["swift", "test"], arguments.operands)
  }
}
